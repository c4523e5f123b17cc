#pragma once

#include <cmath>
#include <limits>

#include "earcore/base/image.hpp"

namespace earcore {

inline constexpr float kMissing = std::numeric_limits<float>::quiet_NaN();

// Millimetres: x right, y down, z away from the camera.
struct Point {
  float x, y, z;

  bool valid() const { return std::isfinite(x + y + z); }
};

inline Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Point operator*(float scale, Point a) { return {scale * a.x, scale * a.y, scale * a.z}; }
inline float dot(Point a, Point b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline Point cross(Point a, Point b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }
inline float norm(Point a) { return std::sqrt(dot(a, a)); }

// A range image, NaN where nothing was measured. An unorganised cloud is a grid of one row.
using PointGrid = ImageView<const Point>;

}  // namespace earcore
