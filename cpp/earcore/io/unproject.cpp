#include "earcore/io/unproject.hpp"

namespace earcore::io {
namespace {

constexpr float kSaturated = 65535;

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
      const bool measured = (value > 0) & (value != kSaturated) & (scaled < 1e30F);
      const float z = measured ? scaled : kMissing;
      to[x] = {(static_cast<float>(x) - camera.cx) * per_column * z, down * z, z};
    }
  }
}

}  // namespace

void unproject(ImageView<const uint16_t> depth, Pinhole camera, float mm_per_unit, Point* points) {
  unproject_rows(depth, camera, mm_per_unit, points);
}

void unproject(ImageView<const float> depth, Pinhole camera, float mm_per_unit, Point* points) {
  unproject_rows(depth, camera, mm_per_unit, points);
}

}  // namespace earcore::io
