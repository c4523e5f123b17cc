// The normal equations' sums are separable, holes or not: each is a sum along rows, then down columns. Where no point
// is missing the equations have a closed form.
#include "earcore/kernels/shape_index.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <memory>
#include <span>
#include <type_traits>

#include "earcore/base/error.hpp"
#include "earcore/base/parallel.hpp"
#include "earcore/kernels/quadric.hpp"

namespace earcore::kernels {
namespace {

using quadric::Coefficients;
using quadric::Vector;
using simd::Floats;
using simd::kLanes;

constexpr int kMaxWindow = 33;
constexpr int kTileWidth = 128;
constexpr int kTileHeight = 40;
constexpr int kPaddedWidth = kTileWidth + kMaxWindow - 1;
constexpr int kPaddedHeight = kTileHeight + kMaxWindow - 1;
constexpr int kRowsPerTask = 3 * kTileHeight;

// A missing point is zero in all four.
struct TileRow {
  alignas(64) std::array<std::array<float, kPaddedWidth>, 3> coordinates;
  std::array<float, kPaddedWidth> valid;

  void read(PointGrid points, int left, int y, int width) {
    const int begin = std::max(-left, 0);
    const int end = y >= 0 && y < points.height ? std::min(points.width - left, width) : begin;
    if (end - begin < width) *this = {};
    if (end == begin) return;
    const Point* __restrict row = &points(left + begin, y);
    // The next tile's row, which the hardware does not foresee.
    for (int x = 0; x < kTileWidth; x += 5) __builtin_prefetch(row + kPaddedWidth + x, 0, 2);
    for (int x = 0; x < end - begin; ++x) {
      const Point point = row[x];
      const bool present = point.valid();
      coordinates[0][begin + x] = present ? point.x : 0;
      coordinates[1][begin + x] = present ? point.y : 0;
      coordinates[2][begin + x] = present ? point.z : 0;
      valid[begin + x] = present ? 1 : 0;
    }
  }
};

// Along a row of each lane's window, by power of u.
struct RowSums {
  std::array<Floats, 5> valid;
  std::array<Vector, 3> coordinates;  // By axis.
};

class RowList {
 public:
  void add_if(bool wanted, int y) {
    rows_[count_] = y;
    count_ += wanted ? 1 : 0;
  }
  std::span<const int> rows() const { return {rows_.data(), count_}; }

 private:
  std::array<int, kTileHeight> rows_{};
  size_t count_ = 0;
};

// Half is the window's reach: an int, or a constant that unrolls the loops.
template <typename Half>
class TileFitter {
 public:
  explicit TileFitter(Half half) : half_(half) {}

  void fit(PointGrid points, int left, int top, Image<float>& indices) {
    const int width = std::min(kTileWidth, points.width - left), height = std::min(kTileHeight, points.height - top);
    for (int y = 0; y < height + 2 * half_; ++y)
      rows_[y].read(points, left - half_, top - half_ + y, simd::round_up(kTileWidth + 2 * half_));
    for (int x = 0; x < width; x += kLanes) {
      fit_strip(x, height, [&](int y, Floats values) {
        if (x + kLanes <= width) return simd::store(&indices(left + x, top + y), values);
        for (int lane = 0; x + lane < width; ++lane) indices(left + x + lane, top + y) = values[lane];
      });
    }
  }

 private:
  // Of tⁱ at(t) over the window, for each i below Count.
  template <int Count, typename At>
  std::array<Floats, Count> power_sums(const At& at) const {
    std::array<Floats, Count> sums;
    const int half = half_;
    sums.fill(at(1) + at(-1));
    for (int power = 1; power < Count; power += 2) sums[power] = at(1) - at(-1);
    sums[0] += at(0);
#pragma GCC unroll 2
    for (int step = 2; step <= half; ++step) {
      const Floats after = at(step), before = at(-step);
      float weight = 1;
#pragma GCC unroll 5
      for (int power = 0; power < Count; ++power) {
        sums[power] += weight * (power % 2 == 0 ? after + before : after - before);
        weight *= static_cast<float>(step);
      }
    }
    return sums;
  }

  // x and y count from the tile's corner, within its padding.
  Floats valid(int x, int y) const { return simd::load(&rows_[y + half_].valid[x + half_]); }
  Floats coordinate(int x, int y, int axis) const { return simd::load(&rows_[y + half_].coordinates[axis][x + half_]); }

  void sum_row(int x, int y, const Vector& origin) {
    RowSums sums;
    const float* present = &rows_[y + half_].valid[x + half_];
    sums.valid = power_sums<5>([&](int u) { return simd::load(present + u); });
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
      const float* values = &rows_[y + half_].coordinates[axis][x + half_];
      sums.coordinates[axis] =
          power_sums<3>([&](int u) { return simd::load(values + u) - origin[axis] * simd::load(present + u); });
    }
    sums_[y + half_] = sums;
  }

  // Whether a valid point of this row has a hole in its window.
  bool beside_hole(int x, int y) const {
    const auto whole = static_cast<float>((2 * half_ + 1) * (2 * half_ + 1));
    const RowSums* row = &sums_[y + half_];
    return simd::any(power_sums<1>([&](int v) { return row[v].valid[0]; })[0] < whole * valid(x, y));
  }

  Coefficients right_hand_sides(int y, int axis) const {
    const RowSums* row = &sums_[y + half_];
    const auto level = power_sums<3>([&](int v) { return row[v].coordinates[axis][0]; });
    const auto slope = power_sums<2>([&](int v) { return row[v].coordinates[axis][1]; });
    const auto bend = power_sums<1>([&](int v) { return row[v].coordinates[axis][2]; });
    return {level[0], slope[0], level[1], bend[0], slope[1], level[2]};
  }

  void fit_whole(int y) {
    const auto size = static_cast<float>(2 * half_ + 1);
    const float mean_square = (size * size - 1) / 12;
    const float slope_norm = size * size * mean_square;
    const float bend_norm = slope_norm * (size * size - 4) / 15;
    for (int axis = 0; axis < 3; ++axis) {
      const Coefficients sides = right_hand_sides(y, axis);
      Coefficients& terms = patches_[y][axis];
      for (const int term : {1, 2}) terms[term] = sides[term] * (1 / slope_norm);
      for (const int term : {3, 5}) terms[term] = (sides[term] - mean_square * sides[0]) * (1 / bend_norm);
      terms[4] = sides[4] * (1 / (slope_norm * mean_square));
    }
  }

  void factorise(int y, quadric::Factors& factors) const {
    const RowSums* row = &sums_[y + half_];
    quadric::Moments moments;
#pragma GCC unroll 5
    for (int power = 0; power < 5; ++power) moments[power] = power_sums<5>([&](int v) { return row[v].valid[power]; });
    quadric::factorise(moments, factors);
  }

  void fit_partial(int y, const quadric::Factors& factors) {
    for (int axis = 0; axis < 3; ++axis) {
      Coefficients terms = right_hand_sides(y, axis);
      quadric::solve(factors, terms);
      for (int term = 1; term < quadric::kTerms; ++term) patches_[y][axis][term] = terms[term];
    }
  }

  // One register wide. Short loops without branches let the CPU overlap the rows' long chains of divisions.
  template <typename Store>
  [[gnu::flatten]] void fit_strip(int x, int height, const Store& store) {
    RowList occupied, whole, partial;
    // Sums about one of the column's own points keep their precision far from the camera.
    Vector origin{};
    for (int y = 0; y < height; ++y) {
      const simd::Ints present = valid(x, y) > 0;
      for (int axis = 0; axis < 3; ++axis) origin[axis] = present ? coordinate(x, y, axis) : origin[axis];
      occupied.add_if(simd::any(present), y);
    }
    for (int next = -half_; const int y : occupied.rows()) {
      for (next = std::max(next, y - half_); next <= y + half_; ++next) sum_row(x, next, origin);
    }
    for (const int y : occupied.rows()) {
      const bool holed = beside_hole(x, y);
      partial.add_if(holed, y);
      whole.add_if(!holed, y);
    }
    for (const int y : whole.rows()) fit_whole(y);
    for (std::span rest = partial.rows(); !rest.empty();) {
      const size_t count = std::min(rest.size(), factors_.size());
      for (size_t index = 0; index < count; ++index) factorise(rest[index], factors_[index]);
      for (size_t index = 0; index < count; ++index) fit_partial(rest[index], factors_[index]);
      rest = rest.subspan(count);
    }
    const float rounding = 4 * std::numeric_limits<float>::epsilon() / static_cast<float>(half_ * half_);
    for (const int y : occupied.rows()) {
      const Vector centre{coordinate(x, y, 0), coordinate(x, y, 1), coordinate(x, y, 2)};
      store(y, valid(x, y) > 0 ? quadric::shape_index(patches_[y], centre, rounding) : simd::splat(kMissing));
    }
  }

  Half half_;
  std::array<TileRow, kPaddedHeight> rows_;
  std::array<RowSums, kPaddedHeight> sums_;
  std::array<quadric::Patch, kTileHeight> patches_;
  std::array<quadric::Factors, 4> factors_;
};

template <typename Half>
void fit_rows(PointGrid points, Half half, int begin, Image<float>& indices) {
  const auto fitter = std::make_unique<TileFitter<Half>>(half);
  for (int top = begin; top < std::min(begin + kRowsPerTask, points.height); top += kTileHeight) {
    for (int left = 0; left < points.width; left += kTileWidth) fitter->fit(points, left, top, indices);
  }
}

}  // namespace

Image<float> shape_index(PointGrid points, int window, int threads) {
  require(window >= 3 && window <= kMaxWindow && window % 2 == 1, "window must be odd, from 3 to 33 pixels");
  Image<float> indices(points.width, points.height, kMissing);
  parallel_for((points.height + kRowsPerTask - 1) / kRowsPerTask, threads, [&](size_t task) {
    const int begin = static_cast<int>(task) * kRowsPerTask;
    if (window == 7) {
      fit_rows(points, std::integral_constant<int, 3>{}, begin, indices);
    } else {
      fit_rows(points, window / 2, begin, indices);
    }
  });
  return indices;
}

}  // namespace earcore::kernels
