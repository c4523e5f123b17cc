// The shape index (Chen and Bhanu, equation 1) from a least-squares quadric.
#pragma once

#include "earcore/base/image.hpp"
#include "earcore/base/point.hpp"

namespace earcore::kernels {

// From 0 for a cup, through 0.5 for a saddle or a plane, to 1 for a dome that faces the camera. x, y and z are each
// fitted as a quadratic in the pixel coordinates, over the window's valid points, which holds under perspective too.
// NaN where the point is missing or the window's points do not determine a quadric.
Image<float> shape_index(PointGrid points, int window, int threads);

}  // namespace earcore::kernels
