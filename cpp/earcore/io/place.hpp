// From a file's numbers to points in millimetres.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "earcore/base/point.hpp"

namespace earcore::io {

struct Pinhole {
  float fx, fy, cx, cy;
};

// Fills one point a pixel. Depth that is not positive, not finite or 65535 is missing.
void unproject(ImageView<const uint16_t> depth, Pinhole camera, float mm_per_unit, Point* points);
void unproject(ImageView<const float> depth, Pinhole camera, float mm_per_unit, Point* points);

// point = matrix * (xyz - origin), with the matrix row by row.
struct Placement {
  std::array<double, 9> matrix;
  std::array<double, 3> origin;
};

// Which values of z mark a point as missing, besides NaN and infinity in any coordinate.
using Blanks = std::array<float, 8>;

// `xyz` holds three values a point.
void place(std::span<const float> xyz, const Placement& placement, const Blanks& blanks, Point* points);
void place(std::span<const double> xyz, const Placement& placement, const Blanks& blanks, Point* points);

}  // namespace earcore::io
