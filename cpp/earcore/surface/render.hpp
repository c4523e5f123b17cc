// Points to a height map in millimetres, as seen along the z axis of any frame.
#pragma once

#include <cstddef>

#include "earcore/base/image.hpp"
#include "earcore/base/point.hpp"
#include "earcore/surface/transform.hpp"

namespace earcore {

// A strided part of a range image, or a cloud as one row. Steps are in points.
struct PointWindow {
  const Point* first;
  int width;
  int height;
  ptrdiff_t column_step;
  ptrdiff_t row_step;
};

// A map centred on its frame's origin, which sees depths within `reach_mm` of zero.
struct MapShape {
  int height;
  int width;
  float pitch_mm;
  float reach_mm;
};

// Each cell is the weighted mean of the nearest sheet of points about it, or NaN where they are too few for points
// that lie `spacing_mm` apart.
Image<float> render(const PointWindow& points, float spacing_mm, const Transform& T_points_map, const MapShape& map);

}  // namespace earcore
