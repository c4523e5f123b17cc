#include "earcore/network/network.hpp"

#include <algorithm>
#include <array>

#include "earcore/base/error.hpp"
#include "earcore/base/simd.hpp"

namespace earcore {
namespace {

using simd::Floats;
using simd::kLanes;

constexpr int kAccumulators = kLanes == 16 ? 24 : 12;
constexpr int kMostVectors = kLanes == 16 ? 4 : 2;

int vectors_per_panel(int outputs) {
  int vectors = kMostVectors;
  while (vectors > 1 && outputs % (vectors * kLanes) != 0) --vectors;
  return vectors;
}

// A tensor inside a border of zeros, so that a kernel never needs a bounds check.
struct Padded {
  int height, width, border;
  Tensor storage;

  Padded(int height, int width, int channels, int border)
      : height(height), width(width), border(border), storage(height + 2 * border, width + 2 * border, channels) {}

  float* at(int x, int y) { return storage.at(x + border, y + border); }
  const float* at(int x, int y) const { return storage.at(x + border, y + border); }
};

struct Panel {
  const LayerShape& shape;
  const float* weights;
  const float* bias;
  int first_output;
};

// Computes one panel's outputs at kPixels pixels from `first` on, in reading order. Pixels past the end repeat the
// last.
template <int kVectors, int kPixels>
void convolve_block(const Panel& panel, const Padded& input, int first, Padded& output) {
  const LayerShape& shape = panel.shape;
  std::array<const float*, kPixels> corner{};
  std::array<int, kPixels> xs{}, ys{};
  std::array<std::array<Floats, kVectors>, kPixels> sums;
  int x = first % output.width, y = first / output.width;
#pragma GCC unroll 12
  for (int p = 0; p < kPixels; ++p) {
    xs[p] = x;
    ys[p] = y;
    corner[p] = input.at(x * shape.stride - shape.padding, y * shape.stride - shape.padding);
    for (int v = 0; v < kVectors; ++v) sums[p][v] = simd::load(panel.bias + ptrdiff_t{v} * kLanes);
    if (x + 1 < output.width) {
      ++x;
    } else if (y + 1 < output.height) {
      x = 0;
      ++y;
    }
  }
  const float* weights = panel.weights;
  const ptrdiff_t row_step = ptrdiff_t{input.storage.width} * shape.inputs;
  const ptrdiff_t run = ptrdiff_t{shape.kernel_width} * shape.inputs;
  for (int row = 0; row < shape.kernel_height; ++row) {
    for (ptrdiff_t k = row * row_step, end = k + run; k < end; ++k) {
      std::array<Floats, kVectors> column;
      for (int v = 0; v < kVectors; ++v, weights += kLanes) column[v] = simd::load(weights);
#pragma GCC unroll 12
      for (int p = 0; p < kPixels; ++p) {
        const Floats value = simd::splat(corner[p][k]);
        for (int v = 0; v < kVectors; ++v) sums[p][v] += value * column[v];
      }
    }
  }
#pragma GCC unroll 12
  for (int p = 0; p < kPixels; ++p) {
    for (int v = 0; v < kVectors; ++v) {
      const int channel = panel.first_output + v * kLanes;
      Floats value = sums[p][v];
      if (shape.residual) value += simd::load(input.at(xs[p], ys[p]) + channel);
      simd::store(output.at(xs[p], ys[p]) + channel, shape.relu ? simd::max(value, Floats{}) : value);
    }
  }
}

template <int kVectors>
void convolve_panel(const Panel& panel, const Padded& input, Padded& output) {
  // More than 10 pixels' addresses would spill from the integer registers.
  constexpr int kPixels = std::min(kAccumulators / kVectors, 10);
  const int count = output.width * output.height;
  if (count == 1) return convolve_block<kVectors, 1>(panel, input, 0, output);
  for (int first = 0; first < count; first += kPixels) convolve_block<kVectors, kPixels>(panel, input, first, output);
}

constexpr std::array kPanelKernels{convolve_panel<1>, convolve_panel<2>, convolve_panel<3>, convolve_panel<4>};

}  // namespace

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
  Layer layer{shape, {}, {bias.begin(), bias.end()}};
  layer.panels.reserve(weights.size());
  const int panel_width = vectors_per_panel(shape.outputs) * kLanes;
  for (int first = 0; first < shape.outputs; first += panel_width) {
    for (size_t tap = 0; tap < taps; ++tap) {
      const auto strip = weights.subspan(tap * shape.outputs + first, panel_width);
      layer.panels.insert(layer.panels.end(), strip.begin(), strip.end());
    }
  }
  layers_.push_back(std::move(layer));
}

Tensor Network::run(const Tensor& input) const {
  require(!layers_.empty(), "the network has no layers");
  Padded current(input.height, input.width, input.channels, layers_.front().shape.padding);
  for (int y = 0; y < input.height; ++y) std::copy_n(input.at(0, y), input.width * input.channels, current.at(0, y));

  for (size_t index = 0; index < layers_.size(); ++index) {
    const auto& [shape, panels, bias] = layers_[index];
    const int spare_rows = current.storage.height - shape.kernel_height;
    const int spare_columns = current.storage.width - shape.kernel_width;
    require(current.storage.channels == shape.inputs && spare_rows >= 0 && spare_columns >= 0,
            "the input does not fit the network");
    const int border = index + 1 < layers_.size() ? layers_[index + 1].shape.padding : 0;
    Padded next(spare_rows / shape.stride + 1, spare_columns / shape.stride + 1, shape.outputs, border);
    const int vectors = vectors_per_panel(shape.outputs);
    const size_t taps = panels.size() / shape.outputs;
    for (int first = 0; first < shape.outputs; first += vectors * kLanes) {
      kPanelKernels[vectors - 1]({shape, &panels[first * taps], &bias[first], first}, current, next);
    }
    current = std::move(next);
  }
  return std::move(current.storage);
}

}  // namespace earcore
