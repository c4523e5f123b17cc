// A scan resampled in the ear's frame, and rigid registration against such a map.
#pragma once

#include <array>
#include <span>

#include "earcore/papers/range_image.hpp"

namespace earcore::papers {

// The top three rows of a 4 x 4 transform.
using Transform = std::array<std::array<float, 4>, 3>;

// The nearest surface of the points, seen along z. Cell (x, y) lies at (x, y) * pitch_mm in the map's frame. Each
// point counts within `reach_mm` of itself, and only if it is within `thickness_mm` of z = 0.
Image<float> height_map(std::span<const Point> points, const Transform& T_map_points, int width, int height,
                        float pitch_mm, float reach_mm, float thickness_mm);

struct Registration {
  Transform T_map_points;
  float error_mm;  // The mean distance to the map, each cut off at the last scale. That scale if none lands.
  float overlap;   // The share of the points that land on the map.
};

// Point-to-plane ICP. Each point is paired with the surface straight behind or before it. There is one iteration for
// each of `scales_mm`: the distance at which a pair's pull starts to fade.
Registration register_points(std::span<const Point> points, Depth map, float pitch_mm, const Transform& start,
                             std::span<const float> scales_mm);

}  // namespace earcore::papers
