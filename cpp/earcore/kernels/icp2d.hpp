// Point-to-point ICP in the plane (Ding, Zhang and Li, section 2.1.2).
#pragma once

#include <span>

namespace earcore::kernels {

struct Point2 {
  double x, y;
};

// A rotation about the origin, then a translation.
struct Rigid2 {
  double cos = 1, sin = 0;
  Point2 translation{};

  Point2 operator()(Point2 p) const {
    return {cos * p.x - sin * p.y + translation.x, sin * p.x + cos * p.y + translation.y};
  }
};

struct Icp2dOptions {
  int max_iterations;
  double tolerance;     // Converged once a step moves the source by less than this, root mean square.
  double max_distance;  // Pairs farther apart are left out. May be infinite.
};

struct Icp2dResult {
  Rigid2 target_from_source;
  double rmse = 0;  // Of the pairs at the final pose; infinite if there are none.
  int pairs = 0;
  int iterations = 0;
  bool converged = false;
};

// Starts from the identity. Points that are not finite are ignored.
Icp2dResult icp2d(std::span<const Point2> source, std::span<const Point2> target, const Icp2dOptions& options);

}  // namespace earcore::kernels
