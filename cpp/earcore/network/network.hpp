// A chain of convolutions: all that the default method's small networks need.
#pragma once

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

class Network {
 public:
  // `weights` is ordered [kernel_height][kernel_width][inputs][outputs].
  void add_layer(const LayerShape& shape, std::span<const float> weights, std::span<const float> bias);

  Tensor run(const Tensor& input) const;

 private:
  struct Layer {
    LayerShape shape;
    std::vector<float> panels;  // the weights, cut into strips of outputs that fit the registers
    std::vector<float> bias;
  };

  std::vector<Layer> layers_;
};

}  // namespace earcore
