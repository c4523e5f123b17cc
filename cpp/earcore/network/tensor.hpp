#pragma once

#include <cstddef>
#include <vector>

namespace earcore {

// An image of several channels, stored row by row and pixel by pixel.
struct Tensor {
  int height = 0;
  int width = 0;
  int channels = 0;
  std::vector<float> values;

  Tensor() = default;
  Tensor(int height, int width, int channels)
      : height(height), width(width), channels(channels), values(static_cast<size_t>(height) * width * channels) {}

  float* at(int x, int y) { return values.data() + (static_cast<ptrdiff_t>(y) * width + x) * channels; }
  const float* at(int x, int y) const { return values.data() + (static_cast<ptrdiff_t>(y) * width + x) * channels; }
};

}  // namespace earcore
