// A 3 × 3 layer in half the multiplications, by Winograd's F(4, 3) down the columns (Lavin and Gray, CVPR 2016).
#pragma once

#include <span>
#include <vector>

#include "earcore/network/convolution.hpp"

namespace earcore {

class Winograd {
 public:
  static bool suits(const LayerShape& shape);

  // As for Convolution.
  Winograd(const LayerShape& shape, std::span<const float> weights, std::span<const float> bias);

  void apply(const Padded& input, Padded& output) const;

 private:
  LayerShape shape_;
  std::vector<Convolution> along_rows_;
};

}  // namespace earcore
