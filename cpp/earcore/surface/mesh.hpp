#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "earcore/base/point.hpp"

namespace earcore {

using Triangle = std::array<int32_t, 3>;

// Points spread evenly, about `spacing_mm` apart, over the part of a mesh within `radius_mm` of `centre`.
std::vector<Point> sample_mesh(std::span<const Point> vertices, std::span<const Triangle> triangles, Point centre,
                               float radius_mm, float spacing_mm);

}  // namespace earcore
