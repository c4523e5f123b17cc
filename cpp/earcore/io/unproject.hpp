#pragma once

#include <cstdint>

#include "earcore/base/point.hpp"

namespace earcore::io {

struct Pinhole {
  float fx, fy, cx, cy;
};

// Fills one point a pixel. Depth that is 0, 65535 or not finite is missing.
void unproject(ImageView<const uint16_t> depth, Pinhole camera, float mm_per_unit, Point* points);
void unproject(ImageView<const float> depth, Pinhole camera, float mm_per_unit, Point* points);

}  // namespace earcore::io
