#include "earcore/network/network.hpp"

#include <algorithm>

#include "earcore/base/error.hpp"

namespace earcore {

void Network::add_layer(const LayerShape& shape, std::span<const float> weights, std::span<const float> bias) {
  require(std::min({shape.kernel_height, shape.kernel_width, shape.inputs, shape.outputs, shape.stride}) > 0 &&
              shape.padding >= 0 && shape.outputs % 16 == 0,
          "a layer's sizes must be positive, and its outputs a multiple of 16");
  const size_t taps = static_cast<size_t>(shape.kernel_height) * shape.kernel_width * shape.inputs;
  require(weights.size() == taps * shape.outputs && bias.size() == static_cast<size_t>(shape.outputs),
          "a layer's weights do not have its shape");
  require(!shape.residual || (shape.inputs == shape.outputs && shape.stride == 1 &&
                              shape.kernel_width == 2 * shape.padding + 1 && shape.kernel_height == shape.kernel_width),
          "a residual layer must keep its input's shape");
  if (Winograd::suits(shape)) {
    layers_.push_back({shape, Winograd(shape, weights, bias)});
  } else {
    layers_.push_back({shape, Convolution(shape, weights, bias)});
  }
}

Tensor Network::run(const Tensor& input) const {
  require(!layers_.empty(), "the network has no layers");
  Padded current(input.height, input.width, input.channels, layers_.front().shape.padding);
  for (int y = 0; y < input.height; ++y) std::copy_n(input.at(0, y), input.width * input.channels, current.at(0, y));

  for (size_t index = 0; index < layers_.size(); ++index) {
    const auto& [shape, convolution] = layers_[index];
    const int spare_rows = current.storage.height - shape.kernel_height;
    const int spare_columns = current.storage.width - shape.kernel_width;
    require(current.storage.channels == shape.inputs && spare_rows >= 0 && spare_columns >= 0,
            "the input does not fit the network");
    const int border = index + 1 < layers_.size() ? layers_[index + 1].shape.padding : 0;
    Padded next(spare_rows / shape.stride + 1, spare_columns / shape.stride + 1, shape.outputs, border);
    std::visit([&](const auto& kind) { kind.apply(current, next); }, convolution);
    current = std::move(next);
  }
  return std::move(current.storage);
}

}  // namespace earcore
