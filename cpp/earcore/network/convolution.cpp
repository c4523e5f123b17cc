#include "earcore/network/convolution.hpp"

#include <algorithm>
#include <array>
#include <cmath>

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
  std::array<float*, kPixels> result{};
  std::array<std::array<Floats, kVectors>, kPixels> sums;
  int x = first % output.width, y = first / output.width;
#pragma GCC unroll 12
  for (int p = 0; p < kPixels; ++p) {
    result[p] = output.at(x, y) + panel.first_output;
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
  const Floats least = simd::splat(shape.relu ? 0 : -INFINITY);
  const bool residual = shape.residual;
  const ptrdiff_t to_centre = shape.padding * (row_step + shape.inputs) + panel.first_output;
#pragma GCC unroll 12
  for (int p = 0; p < kPixels; ++p) {
    for (ptrdiff_t v = 0; v < kVectors; ++v) {
      Floats value = sums[p][v];
      if (residual) value += simd::load(corner[p] + to_centre + v * kLanes);
      simd::store(result[p] + v * kLanes, simd::max(value, least));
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

Convolution::Convolution(const LayerShape& shape, std::span<const float> weights, std::span<const float> bias)
    : shape_(shape), panels_(weights.size_bytes() / sizeof(CacheLine)), bias_(bias.begin(), bias.end()) {
  const size_t panel_width = static_cast<size_t>(vectors_per_panel(shape.outputs)) * kLanes;
  auto* next = reinterpret_cast<float*>(panels_.data());
  for (size_t first = 0; first < bias.size(); first += panel_width) {
    for (size_t at = first; at < weights.size(); at += bias.size()) next = std::copy_n(&weights[at], panel_width, next);
  }
}

void Convolution::apply(const Padded& input, Padded& output) const {
  const int vectors = vectors_per_panel(shape_.outputs);
  const ptrdiff_t taps = ptrdiff_t{shape_.kernel_height} * shape_.kernel_width * shape_.inputs;
  const auto* weights = reinterpret_cast<const float*>(panels_.data());
  for (int first = 0; first < shape_.outputs; first += vectors * kLanes) {
    kPanelKernels[vectors - 1]({shape_, weights + first * taps, &bias_[first], first}, input, output);
  }
}

}  // namespace earcore
