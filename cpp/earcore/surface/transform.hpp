#pragma once

#include <array>

#include "earcore/base/point.hpp"

namespace earcore {

struct Transform {
  std::array<Point, 3> rows{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  Point translation{};

  Point operator()(Point p) const { return Point{dot(rows[0], p), dot(rows[1], p), dot(rows[2], p)} + translation; }
};

}  // namespace earcore
