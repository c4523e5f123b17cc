// A chain of convolutions: all that the default method's small networks need.
#pragma once

#include <span>
#include <variant>
#include <vector>

#include "earcore/network/convolution.hpp"
#include "earcore/network/winograd.hpp"

namespace earcore {

class Network {
 public:
  // `weights` is ordered [kernel_height][kernel_width][inputs][outputs].
  void add_layer(const LayerShape& shape, std::span<const float> weights, std::span<const float> bias);

  Tensor run(const Tensor& input) const;

 private:
  struct Layer {
    LayerShape shape;
    std::variant<Convolution, Winograd> convolution;
  };

  std::vector<Layer> layers_;
};

}  // namespace earcore
