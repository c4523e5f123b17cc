#pragma once

#include <cstdint>

#include "earcore/papers/range_image.hpp"

namespace earcore::papers {

// Canny's detector on depth that is already smooth. The thresholds are slopes, in depth a pixel.
Image<uint8_t> canny(Depth depth, float low, float high);

// Chen and Bhanu's equation 2: the greatest difference in depth to a valid pixel at most `radius` away. 0 in holes.
Image<float> step_edges(Depth depth, int radius);

}  // namespace earcore::papers
