#include "earcore/surface/registration.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <array>

#include "earcore/base/error.hpp"
#include "earcore/base/simd.hpp"
#include "earcore/surface/relief.hpp"

namespace earcore {
namespace {

using simd::Floats;
using simd::Ints;
using simd::kLanes;

struct Pass {
  int row_step;
  float scale_mm;  // gaps beyond it count for little
};
constexpr std::array<Pass, 10> kPasses{
    {{4, 4}, {4, 3}, {4, 2}, {4, 1.5F}, {4, 1.2F}, {4, 1}, {4, 1}, {2, 0.8F}, {2, 0.8F}, {2, 0.8F}}};

Floats depth_of(Ints cells) { return kDepthStepMm * (simd::to_floats(cells >> kTrustBits) - kZeroDepth); }
Floats trust_of(Ints cells) { return simd::to_floats(cells & kTrustLevels) * (1.F / kTrustLevels); }

struct Normals {
  Image<float> x, y, z;

  explicit Normals(const Image<float>& depth) : z(depth.width, depth.height) {
    Slopes slope = slopes(depth.view(), 1);
    x = std::move(slope.x);
    y = std::move(slope.y);
    for (size_t i = 0; i < z.pixels.size(); i += kLanes) {
      const Floats across = simd::load(&x.pixels[i]), down = simd::load(&y.pixels[i]);
      const Floats scale = 1 / simd::sqrt(1 + across * across + down * down);
      simd::store(&x.pixels[i], -across * scale);
      simd::store(&y.pixels[i], -down * scale);
      simd::store(&z.pixels[i], scale);
    }
  }
};

struct Source {
  Image<float> depth, trust;

  explicit Source(Cells cells) : depth(cells.width, cells.height), trust(cells.width, cells.height) {
    for (size_t i = 0; i < cells.size(); i += kLanes) {
      Ints wide{};
      for (int lane = 0; lane < kLanes; ++lane) wide[lane] = cells.data[i + lane];
      simd::store(&depth.pixels[i], wide == 0 ? simd::splat(kMissing) : depth_of(wide));
      simd::store(&trust.pixels[i], trust_of(wide));
    }
  }
};

// A run of source cells moved into the target's frame, and what lies in front of them there.
struct Match {
  Floats x, y, z;
  Floats gap;    // along z; 0 where there is no match
  Floats trust;  // of both surfaces; 0 where there is no match
  Ints found;
};

class Target {
 public:
  explicit Target(Cells cells) : pairs_(cells.width, cells.height) {
    for (size_t i = 0; i + 1 < cells.size(); ++i) pairs_.pixels[i] = cells.data[i] | uint32_t{cells.data[i + 1]} << 16;
  }

  Match match(const Source& source, const Transform& transform, int column, int row) const {
    const float half_width = static_cast<float>(pairs_.width - 1) / 2;
    const float half_height = static_cast<float>(pairs_.height - 1) / 2;
    const Floats depth = simd::load(&source.depth(column, row));
    const Ints measured = simd::abs(depth) < INFINITY;
    const Floats x = simd::to_floats(simd::lane_numbers() + column) - half_width, z = measured ? depth : 0;
    const float y = static_cast<float>(row) - half_height;
    const auto moved = [&](Point axis, float shift) { return axis.x * x + axis.z * z + (axis.y * y + shift); };
    Match match{};
    match.x = moved(transform.rows[0], transform.translation.x);
    match.y = moved(transform.rows[1], transform.translation.y);
    match.z = moved(transform.rows[2], transform.translation.z);

    const Floats u = match.x + half_width, v = match.y + half_height;
    const Ints inside = measured & (u >= 0) & (u < 2 * half_width) & (v >= 0) & (v < 2 * half_height);
    const Ints left = simd::truncate(inside ? u : 0), top = simd::truncate(inside ? v : 0);
    const Ints upper = gather(top * pairs_.width + left), lower = gather((top + 1) * pairs_.width + left);
    const Ints a = upper & 0xffff, b = (upper >> 16) & 0xffff, c = lower & 0xffff, d = (lower >> 16) & 0xffff;
    const Floats across = u - simd::to_floats(left), down = v - simd::to_floats(top);
    const auto blend = [&](auto decode) {
      const Floats above = decode(a) + across * (decode(b) - decode(a));
      const Floats below = decode(c) + across * (decode(d) - decode(c));
      return above + down * (below - above);
    };
    match.found = inside & (a != 0) & (b != 0) & (c != 0) & (d != 0);
    match.gap = match.found ? blend(depth_of) - match.z : 0;
    match.trust = match.found ? trust_of(a) * simd::load(&source.trust(column, row)) : 0;
    return match;
  }

 private:
  Ints gather(Ints index) const {
    return reinterpret_cast<Ints>(simd::gather(reinterpret_cast<const float*>(pairs_.pixels.data()), index));
  }

  Image<uint32_t> pairs_;  // each cell with its right neighbour, so that one gather fetches both
};

// The skin round the pinna moves with the jaw and neck, so it has less say in the pose.
Floats centrality(Floats x, Floats y) {
  const Floats off = x * x * (1.F / (27 * 27)) + y * y * (1.F / (40 * 40));
  return simd::max(1 - off * off, simd::splat(0.02F));
}

using Step = Eigen::Matrix<double, 6, 1>;

// One Gauss-Newton step: a small rotation, then a translation.
Step solve_step(const Source& source, const Normals& normals, const Target& target, const Transform& transform,
                Pass pass) {
  std::array<Floats, 27> sums{};
  const float per_scale = 1 / pass.scale_mm;
  for (int row = pass.row_step / 2; row < source.depth.height; row += pass.row_step) {
    for (int column = 0; column < source.depth.width; column += kLanes) {
      const Match m = target.match(source, transform, column, row);
      const Floats nx = simd::load(&normals.x(column, row)), ny = simd::load(&normals.y(column, row));
      const Floats nz = simd::load(&normals.z(column, row));
      const Floats gap = m.gap * nz, relative = gap * per_scale, spread = 1 + relative * relative;
      const Floats weight = m.trust * nz * centrality(m.x, m.y) / (spread * spread);
      const std::array<Floats, 7> terms{m.y * nz - m.z * ny, m.z * nx - m.x * nz, m.x * ny - m.y * nx, nx, ny, nz, gap};
      int next = 0;
#pragma GCC unroll 6
      for (int i = 0; i < 6; ++i) {
        const Floats weighted = weight * terms[i];
#pragma GCC unroll 7
        for (int j = i; j < 7; ++j) sums[next++] += weighted * terms[j];
      }
    }
  }
  Eigen::Matrix<double, 6, 7> system = Eigen::Matrix<double, 6, 7>::Zero();
  for (int i = 0, next = 0; i < 6; ++i) {
    for (int j = i; j < 7; ++j) system(i, j) = simd::sum(sums[next++]);
    system(i, i) += i < 3 ? 50 : 0.2;  // damping, for surfaces that barely overlap
  }
  // Noise in the normals makes plain steps fall short.
  constexpr double kOvershoot = 1.3;
  return kOvershoot * system.leftCols<6>().selfadjointView<Eigen::Upper>().llt().solve(system.col(6));
}

Transform advance(const Transform& transform, const Step& step) {
  const Eigen::Matrix<float, 6, 1> s = step.cast<float>();
  const Point half{s[0] / 2, s[1] / 2, s[2] / 2};
  const auto rotate = [&](Point p) {
    return p + 2 / (1 + dot(half, half)) * cross(half, p + cross(half, p));
  };  // Cayley
  const auto& [a, b, c] = transform.rows;
  const Point x = rotate({a.x, b.x, c.x}), y = rotate({a.y, b.y, c.y}), z = rotate({a.z, b.z, c.z});
  return {{{{x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}}},
          rotate(transform.translation) + Point{s[3], s[4], s[5]}};
}

Tensor differences(const Source& source, const Normals& normals, const Target& target, const Transform& transform) {
  const int width = source.depth.width, height = source.depth.height;
  Image<float> gaps(width, height), shared(width, height), other_depth(width, height);
  for (int row = 0; row < height; ++row) {
    for (int column = 0; column < width; column += kLanes) {
      const Match m = target.match(source, transform, column, row);
      simd::store(&gaps(column, row), m.gap * simd::load(&normals.z(column, row)));
      simd::store(&shared(column, row), m.trust);
      simd::store(&other_depth(column, row), m.found ? simd::load(&source.depth(column, row)) + m.gap : kMissing);
    }
  }
  const Normals other(other_depth);
  Tensor result(height, width, 8);
  float* __restrict out = result.values.data();
  for (size_t i = 0; i < gaps.pixels.size(); ++i) {
    const float gap = gaps.pixels[i], both = shared.pixels[i], own = source.trust.pixels[i];
    out[8 * i] = both * 2 * gap / (0.7F + std::abs(gap));
    out[8 * i + 1] = both * 4 * gap / (4 + std::abs(gap));
    out[8 * i + 2] = both;
    out[8 * i + 3] = own;
    out[8 * i + 4] = own * 2 * normals.x.pixels[i];
    out[8 * i + 5] = own * 2 * normals.y.pixels[i];
    out[8 * i + 6] = both * 3 * (other.x.pixels[i] - normals.x.pixels[i]);
    out[8 * i + 7] = both * 3 * (other.y.pixels[i] - normals.y.pixels[i]);
  }
  return result;
}

}  // namespace

Registration register_surfaces(Cells source, Cells target) {
  require(source.width == target.width && source.height == target.height && source.width > 0 &&
              source.width % 16 == 0 && source.height > 1,
          "the surfaces must have one size, and a width that is a multiple of 16");
  const Source moving(source);
  const Normals normals(moving.depth);
  const Target fixed(target);
  Transform transform;
  for (const Pass pass : kPasses) transform = advance(transform, solve_step(moving, normals, fixed, transform, pass));
  return {transform, differences(moving, normals, fixed, transform)};
}

}  // namespace earcore
