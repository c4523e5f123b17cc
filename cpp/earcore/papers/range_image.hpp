// The image that both papers' detectors work on, and the filters that they share.
#pragma once

#include "earcore/base/image.hpp"
#include "earcore/base/point.hpp"

namespace earcore::papers {

using Depth = ImageView<const float>;

struct Foreground {
  float near_mm;   // Depth of the nearest surface, NaN if the scan is empty.
  float pixel_mm;  // Distance between neighbouring pixels on it.
};

Foreground measure_foreground(PointGrid scan, float thickness_mm);

// The mean depth in square cells, `cell_pixels` wide, of the points nearer than `far_mm`.
Image<float> bin_depth(PointGrid scan, float cell_pixels, float far_mm);

// The Gaussian mean of the valid pixels. It reaches into holes for as long as they hold `min_support` of the weight.
Image<float> smooth(Depth image, float sigma, float min_support);

// How far each pixel stands above or below both its neighbours in a row or a column: not positive on a slope or a
// step, however steep. NaN beside a hole.
Image<float> roughness(Depth depth);

}  // namespace earcore::papers
