#include "earcore/io/place.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

namespace earcore::io {
namespace {

constexpr float kSaturated = 65535;
constexpr float kFarthestMm = 1e12F;  // Some scanners write the largest float for a missing point.

using Quad = float __attribute__((vector_size(16)));

// Four points are three registers. Compilers store them a coordinate at a time, which takes twice as long.
void scale_rays(std::span<const float> across, float down, std::span<const float> depths, Point* points) {
  size_t x = 0;
  for (; x + 4 <= depths.size(); x += 4) {
    Quad z, right;
    std::memcpy(&z, &depths[x], sizeof z);
    std::memcpy(&right, &across[x], sizeof right);
    const Quad xs = right * z, ys = down * z;
    const Quad first = __builtin_shufflevector(xs, ys, 0, 4, 1, 5), last = __builtin_shufflevector(xs, ys, 2, 6, 3, 7);
    const Quad middle = __builtin_shufflevector(first, last, 3, 3, 4, 5);
    const std::array parts{__builtin_shufflevector(first, z, 0, 1, 4, 2),
                           __builtin_shufflevector(middle, z, 0, 5, 2, 3),
                           __builtin_shufflevector(last, z, 6, 2, 3, 7)};
    for (size_t part = 0; part < parts.size(); ++part)
      std::memcpy(reinterpret_cast<char*>(points + x) + part * sizeof(Quad), &parts[part], sizeof(Quad));
  }
  for (; x < depths.size(); ++x) points[x] = {across[x] * depths[x], down * depths[x], depths[x]};
}

template <typename Depth>
void unproject_rows(ImageView<const Depth> depth, Pinhole camera, float mm_per_unit, Point* points) {
  std::vector<float> across(depth.width), depths(depth.width);
  for (int x = 0; x < depth.width; ++x) across[x] = (static_cast<float>(x) - camera.cx) * (1 / camera.fx);
  for (int y = 0; y < depth.height; ++y) {
    std::transform(depth.row(y), depth.row(y + 1), depths.begin(), [&](Depth count) {
      const auto value = static_cast<float>(count);
      const float scaled = value * mm_per_unit;
      return scaled > 0 && scaled < kFarthestMm && value != kSaturated ? scaled : kMissing;
    });
    const float down = (static_cast<float>(y) - camera.cy) / camera.fy;
    scale_rays(across, down, depths, points + static_cast<ptrdiff_t>(y) * depth.width);
  }
}

template <typename T>
void place_all(std::span<const T> xyz, const Placement placement, const Blanks blanks, Point* __restrict points) {
  const auto& [m, origin] = placement;
  for (size_t i = 0; i < xyz.size() / 3; ++i) {
    const double x = xyz[3 * i] - origin[0], y = xyz[3 * i + 1] - origin[1], z = xyz[3 * i + 2] - origin[2];
    const Point point{static_cast<float>(m[0] * x + m[1] * y + m[2] * z),
                      static_cast<float>(m[3] * x + m[4] * y + m[5] * z),
                      static_cast<float>(m[6] * x + m[7] * y + m[8] * z)};
    float gap = std::abs(point.x) + std::abs(point.y) + std::abs(point.z) < kFarthestMm ? 0 : kMissing;
#pragma GCC unroll 8
    for (const float blank : blanks) gap = static_cast<float>(xyz[3 * i + 2]) == blank ? kMissing : gap;
    points[i] = {point.x + gap, point.y + gap, point.z + gap};
  }
}

}  // namespace

void unproject(ImageView<const uint16_t> depth, Pinhole camera, float mm_per_unit, Point* points) {
  unproject_rows(depth, camera, mm_per_unit, points);
}

void unproject(ImageView<const float> depth, Pinhole camera, float mm_per_unit, Point* points) {
  unproject_rows(depth, camera, mm_per_unit, points);
}

void place(std::span<const float> xyz, const Placement& placement, const Blanks& blanks, Point* points) {
  place_all(xyz, placement, blanks, points);
}

void place(std::span<const double> xyz, const Placement& placement, const Blanks& blanks, Point* points) {
  place_all(xyz, placement, blanks, points);
}

}  // namespace earcore::io
