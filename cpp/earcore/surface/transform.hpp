#pragma once

#include <array>

#include "earcore/base/point.hpp"

namespace earcore {

struct Transform {
  std::array<Point, 3> rows{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  Point translation{};

  Point operator()(Point p) const { return Point{dot(rows[0], p), dot(rows[1], p), dot(rows[2], p)} + translation; }
};

inline Transform inverse(const Transform& transform) {
  const auto& [a, b, c] = transform.rows;
  const float scale = 1 / dot(a, cross(b, c));
  const Point x = scale * cross(b, c), y = scale * cross(c, a), z = scale * cross(a, b);
  Transform result{{{{x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}}}};
  result.translation = -1 * result(transform.translation);
  return result;
}

}  // namespace earcore
