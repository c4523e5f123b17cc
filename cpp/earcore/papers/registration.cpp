#include <Eigen/Cholesky>
#include <Eigen/Geometry>
#include <vector>

#include "earcore/base/error.hpp"
#include "earcore/base/simd.hpp"
#include "earcore/papers/height_map.hpp"

namespace earcore::papers {
namespace {

using simd::Floats;
using Pose = Eigen::Matrix<float, 3, 4, Eigen::RowMajor>;

// Steadies the steps on a surface, such as a cheek, along which the points could slide.
constexpr float kDamping = 1e-3F;
constexpr float kLeverMm = 20;

struct Batch {
  Floats x, y, z, weight;
};

struct Pairs {
  Floats x, y, z;     // The points, turned but not shifted.
  Floats nx, ny, nz;  // The map's normal.
  Floats distance;    // From the map's tangent plane.
  Floats weight;      // 0 off the map.
};

std::vector<Batch> in_batches(std::span<const Point> points) {
  std::vector<Batch> batches((points.size() + simd::kLanes - 1) / simd::kLanes, Batch{});
  for (size_t index = 0; index < points.size(); ++index) {
    if (!points[index].valid()) continue;
    Batch& batch = batches[index / simd::kLanes];
    const size_t lane = index % simd::kLanes;
    batch.x[lane] = points[index].x;
    batch.y[lane] = points[index].y;
    batch.z[lane] = points[index].z;
    batch.weight[lane] = 1;
  }
  return batches;
}

inline Pairs pair_up(const Batch& batch, const Pose& pose, Depth map, float per_mm) {
  const auto turned = [&](int row) { return pose(row, 0) * batch.x + pose(row, 1) * batch.y + pose(row, 2) * batch.z; };
  const Floats x = turned(0);
  const Floats y = turned(1);
  const Floats z = turned(2);
  Floats u = (x + pose(0, 3)) * per_mm;
  Floats v = (y + pose(1, 3)) * per_mm;
  const auto inside =
      (u >= 0) & (v >= 0) & (u < static_cast<float>(map.width - 1)) & (v < static_cast<float>(map.height - 1));
  u = inside ? u : Floats{};
  v = inside ? v : Floats{};
  const simd::Ints cell = simd::truncate(v) * map.width + simd::truncate(u);
  u -= simd::to_floats(simd::truncate(u));
  v -= simd::to_floats(simd::truncate(v));
  const Floats corner = simd::gather(map.data, cell);
  const Floats across = simd::gather(map.data + 1, cell) - corner;
  const Floats down = simd::gather(map.row(1), cell) - corner;
  const Floats twist = simd::gather(map.row(1) + 1, cell) - corner - across - down;
  const Floats gap = z + pose(2, 3) - (corner + u * across + v * (down + u * twist));
  const auto landed = inside & (simd::abs(gap) < 1e6F);
  const Floats slope_x = landed ? (across + v * twist) * per_mm : Floats{};
  const Floats slope_y = landed ? (down + u * twist) * per_mm : Floats{};
  const Floats nz = 1.0F / simd::sqrt(1.0F + slope_x * slope_x + slope_y * slope_y);
  return {x, y, z, -slope_x * nz, -slope_y * nz, nz, landed ? gap * nz : Floats{}, landed ? batch.weight : Floats{}};
}

void improve(Pose& pose, const std::vector<Batch>& batches, Depth map, float per_mm, float scale_mm) {
  Floats sums[6][7] = {};
  Floats total{};
  for (const Batch& batch : batches) {
    const Pairs p = pair_up(batch, pose, map, per_mm);
    const Floats terms[7] = {
        p.y * p.nz - p.z * p.ny, p.z * p.nx - p.x * p.nz, p.x * p.ny - p.y * p.nx, p.nx, p.ny, p.nz, p.distance};
    const Floats fade = 1.0F / (1.0F + p.distance * p.distance * (1 / (scale_mm * scale_mm)));
    const Floats weight = p.weight * fade * fade;
    total += weight;
#pragma GCC unroll 6
    for (int row = 0; row < 6; ++row) {
#pragma GCC unroll 7
      for (int column = row; column < 7; ++column) sums[row][column] += weight * terms[row] * terms[column];
    }
  }
  const float damping = kDamping * simd::sum(total);
  if (!(damping > 0)) return;
  Eigen::Matrix<float, 6, 6> normal = Eigen::Matrix<float, 6, 6>::Zero();
  Eigen::Matrix<float, 6, 1> step;
  for (int row = 0; row < 6; ++row) {
    for (int column = row; column < 6; ++column) normal(column, row) = simd::sum(sums[row][column]);
    normal(row, row) += row < 3 ? damping * kLeverMm * kLeverMm : damping;
    step(row) = -simd::sum(sums[row][6]);
  }
  step = normal.llt().solve(step);
  const Eigen::Quaternionf turn(1, step(0) / 2, step(1) / 2, step(2) / 2);
  pose.leftCols<3>() = turn.normalized().toRotationMatrix() * pose.leftCols<3>();
  pose.col(3) += step.tail<3>();
}

}  // namespace

Registration register_points(std::span<const Point> points, Depth map, float pitch_mm, const Transform& start,
                             std::span<const float> scales_mm) {
  require(map.width > 1 && map.height > 1 && !scales_mm.empty(), "expected a map of 2 x 2 or more, and a scale");
  const auto batches = in_batches(points);
  Pose pose = Pose::NullaryExpr([&](Eigen::Index row, Eigen::Index column) { return start[row][column]; });
  for (const float scale_mm : scales_mm) improve(pose, batches, map, 1 / pitch_mm, scale_mm);

  Floats error{};
  Floats landed{};
  Floats all{};
  for (const Batch& batch : batches) {
    const Pairs pairs = pair_up(batch, pose, map, 1 / pitch_mm);
    error += pairs.weight * simd::min(simd::abs(pairs.distance), simd::splat(scales_mm.back()));
    landed += pairs.weight;
    all += batch.weight;
  }
  Registration result{{}, scales_mm.back(), 0};
  for (int row = 0; row < 3; ++row) Eigen::RowVector4f::Map(result.T_map_points[row].data()) = pose.row(row);
  if (const float weight = simd::sum(landed); weight > 0) {
    result.error_mm = simd::sum(error) / weight;
    result.overlap = weight / simd::sum(all);
  }
  return result;
}

}  // namespace earcore::papers
