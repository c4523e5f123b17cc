// Pit sampling (Ding, Zhang and Li, section 2.1.1).
#pragma once

#include <cstdint>
#include <vector>

#include "earcore/base/image.hpp"

namespace earcore::kernels {

struct Pixel {
  int32_t x, y;
};

// Distinct offsets drawn at random from a disc, without its centre; the whole disc if it holds no more than
// `samples`. They are the same on every call and every platform.
std::vector<Pixel> pit_pattern(int radius, int samples);

// The pixels, in row-major order, that have no deeper pixel under the pattern and at least one that is nearer.
// Depths that are not finite are missing.
std::vector<Pixel> pit_candidates(ImageView<const float> depth, int radius, int samples);

}  // namespace earcore::kernels
