// One layer of a network, computed directly.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "earcore/network/tensor.hpp"

namespace earcore {

struct LayerShape {
  int kernel_height;
  int kernel_width;
  int inputs;
  int outputs;  // a multiple of 16
  int stride;
  int padding;
  bool residual;  // adds the layer's input before the ReLU
  bool relu;
};

// A tensor inside a border of zeros, so that a kernel never needs a bounds check.
struct Padded {
  int height, width, border;
  Tensor storage;

  Padded(int height, int width, int channels, int border)
      : height(height), width(width), border(border), storage(height + 2 * border, width + 2 * border, channels) {}

  float* at(int x, int y) { return storage.at(x + border, y + border); }
  const float* at(int x, int y) const { return storage.at(x + border, y + border); }
};

class Convolution {
 public:
  // `weights` is ordered [kernel_height][kernel_width][inputs][outputs].
  Convolution(const LayerShape& shape, std::span<const float> weights, std::span<const float> bias);

  void apply(const Padded& input, Padded& output) const;

 private:
  struct alignas(64) CacheLine {
    std::array<float, 16> values;
  };

  LayerShape shape_;
  std::vector<CacheLine> panels_;  // the weights, cut into strips of outputs that fit the registers
  std::vector<float> bias_;
};

}  // namespace earcore
