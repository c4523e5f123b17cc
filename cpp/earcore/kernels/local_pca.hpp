// The local PCA feature (Ding, Zhang and Li, equations 1 to 4).
#pragma once

#include <span>
#include <vector>

#include "earcore/base/point.hpp"

namespace earcore::kernels {

// For each point, the extent of the points within `radius` along their first principal axis, less that along the
// second. NaN for a point that is not valid. The points may come in any order.
std::vector<float> local_pca(std::span<const Point> points, float radius, int threads);

}  // namespace earcore::kernels
