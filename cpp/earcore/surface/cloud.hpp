#pragma once

#include <span>
#include <vector>

#include "earcore/base/point.hpp"

namespace earcore {

struct ThinnedCloud {
  std::vector<Point> points;
  float spacing_mm;  // between the points that are left, along the surface
};

// The points within `radius_mm` of `centre`, with those that share a cube of side `voxel_mm` merged into their mean.
ThinnedCloud thin_cloud(std::span<const Point> points, Point centre, float radius_mm, float voxel_mm);

}  // namespace earcore
