#include "earcore/io/place.hpp"

#include <cmath>

namespace earcore::io {
namespace {

constexpr float kSaturated = 65535;
constexpr float kFarthestMm = 1e12F;  // Some scanners write the largest float for a missing point.

template <typename Depth>
void unproject_rows(ImageView<const Depth> depth, Pinhole camera, float mm_per_unit, Point* points) {
  const float per_column = 1 / camera.fx;
  for (int y = 0; y < depth.height; ++y) {
    const Depth* __restrict from = depth.row(y);
    Point* __restrict to = points + static_cast<ptrdiff_t>(y) * depth.width;
    const float down = (static_cast<float>(y) - camera.cy) / camera.fy;
    for (int x = 0; x < depth.width; ++x) {
      const auto value = static_cast<float>(from[x]);
      const float scaled = value * mm_per_unit;
      const bool measured = scaled > 0 && scaled < kFarthestMm && value != kSaturated;
      const float z = measured ? scaled : kMissing;
      to[x] = {(static_cast<float>(x) - camera.cx) * per_column * z, down * z, z};
    }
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
