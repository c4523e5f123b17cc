#pragma once

#include "earcore/base/image.hpp"
#include "earcore/network/tensor.hpp"

namespace earcore {

struct Slopes {
  Image<float> x, y;
};

// Central differences, one-sided beside a hole, and 0 in it.
Slopes slopes(ImageView<const float> depth, float pitch_mm);

// A height map as the networks see it. Channels: measured or not, two bounded slopes, and depth times `depth_gain`.
Tensor relief(ImageView<const float> depth, float pitch_mm, float depth_gain);

}  // namespace earcore
