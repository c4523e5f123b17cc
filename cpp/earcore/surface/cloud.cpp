#include "earcore/surface/cloud.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "earcore/base/error.hpp"

namespace earcore {
namespace {

constexpr int kAxisBits = 21;
constexpr float kAreaVoxelMm = 5;
constexpr float kVoxelsPerFace = 1.3F;  // how many voxels a rough, slanting surface crosses for each one's face of area

// `points` are measured from the middle of the grid of voxels.
std::vector<Point> voxel_means(std::span<const Point> points, float voxel_mm) {
  const auto cell = [&](float value) {
    return static_cast<uint64_t>(static_cast<int64_t>(std::floor(value / voxel_mm)) + (int64_t{1} << (kAxisBits - 1)));
  };
  std::vector<std::pair<uint64_t, Point>> keyed;
  keyed.reserve(points.size());
  for (const Point p : points) keyed.emplace_back((cell(p.z) << kAxisBits | cell(p.y)) << kAxisBits | cell(p.x), p);
  std::ranges::sort(keyed, {}, &std::pair<uint64_t, Point>::first);
  std::vector<Point> means;
  for (size_t first = 0, end = 0; first < keyed.size(); first = end) {
    Point sum{};
    for (; end < keyed.size() && keyed[end].first == keyed[first].first; ++end) sum = sum + keyed[end].second;
    means.push_back(1 / static_cast<float>(end - first) * sum);
  }
  return means;
}

}  // namespace

ThinnedCloud thin_cloud(std::span<const Point> points, Point centre, float radius_mm, float voxel_mm) {
  require(voxel_mm > 0 && radius_mm < voxel_mm * (1 << (kAxisBits - 2)), "the voxels are too small for the radius");
  std::vector<Point> near;
  for (const Point point : points) {
    const Point offset = point - centre;
    if (dot(offset, offset) < radius_mm * radius_mm) near.push_back(offset);
  }
  near = voxel_means(near, voxel_mm);
  const auto crossed = static_cast<float>(voxel_means(near, kAreaVoxelMm).size());
  const float points_per_face = near.empty() ? 1 : static_cast<float>(near.size()) / crossed * kVoxelsPerFace;
  for (Point& point : near) point = point + centre;
  return {std::move(near), kAreaVoxelMm / std::sqrt(points_per_face)};
}

}  // namespace earcore
