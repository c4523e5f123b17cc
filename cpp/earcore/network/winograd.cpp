// Six rows of input are mixed into six others. Each goes through a 1 × 3 layer of its own, and the six results mix into
// four rows of output.
#include "earcore/network/winograd.hpp"

#include <algorithm>
#include <array>

#include "earcore/base/simd.hpp"

namespace earcore {
namespace {

using simd::Floats;
using simd::kLanes;

constexpr int kRowsOut = 4;
constexpr int kRowsIn = kRowsOut + 2;
using Rows = std::array<Floats, kRowsIn>;

constexpr std::array<std::array<float, 3>, kRowsIn> kWeightMix{{{1 / 4.F, 0, 0},
                                                                {-1 / 6.F, -1 / 6.F, -1 / 6.F},
                                                                {-1 / 6.F, 1 / 6.F, -1 / 6.F},
                                                                {1 / 24.F, 1 / 12.F, 1 / 6.F},
                                                                {1 / 24.F, -1 / 12.F, 1 / 6.F},
                                                                {0, 0, 1}}};
constexpr int kBiasedRow = 1;  // It enters each row of output once.

Rows mix_inputs(const Rows& d) {
  const Floats even = d[4] - 4 * d[2], odd = d[3] - 4 * d[1], wide_even = d[4] - d[2], wide_odd = 2 * (d[3] - d[1]);
  return {4 * d[0] - 5 * d[2] + d[4], even + odd,           even - odd,
          wide_even + wide_odd,       wide_even - wide_odd, 4 * d[1] - 5 * d[3] + d[5]};
}

std::array<Floats, kRowsOut> mix_products(const Rows& m) {
  const Floats even = m[1] + m[2], odd = m[1] - m[2], wide_even = m[3] + m[4], wide_odd = m[3] - m[4];
  return {m[0] + even + wide_even, odd + 2 * wide_odd, even + 4 * wide_even, odd + 8 * wide_odd + m[5]};
}

using RowStarts = std::array<const float*, kRowsIn>;

Rows load_rows(const RowStarts& starts, ptrdiff_t at) {
  Rows rows;
  for (int row = 0; row < kRowsIn; ++row) rows[row] = simd::load(starts[row] + at);
  return rows;
}

std::vector<Padded> six_tensors(int height, int width, int channels) {
  std::vector<Padded> tensors;
  tensors.reserve(kRowsIn);
  for (int row = 0; row < kRowsIn; ++row) tensors.emplace_back(height, width, channels, 0);
  return tensors;
}

// Each of the six has a row for every four of the input.
std::vector<Padded> mixed_rows(const Padded& input) {
  const Tensor& padded = input.storage;
  std::vector<Padded> mixed = six_tensors((input.height + kRowsOut - 1) / kRowsOut, padded.width, padded.channels);
  for (int band = 0; band < mixed[0].height; ++band) {
    RowStarts from{};
    std::array<float*, kRowsIn> to{};
    for (int row = 0; row < kRowsIn; ++row) {
      from[row] = padded.at(0, std::min(kRowsOut * band + row, padded.height - 1));
      to[row] = mixed[row].at(0, band);
    }
    for (ptrdiff_t at = 0, end = ptrdiff_t{padded.width} * padded.channels; at < end; at += kLanes) {
      const Rows values = mix_inputs(load_rows(from, at));
      for (int row = 0; row < kRowsIn; ++row) simd::store(to[row] + at, values[row]);
    }
  }
  return mixed;
}

}  // namespace

bool Winograd::suits(const LayerShape& shape) {
  return shape.kernel_height == 3 && shape.kernel_width == 3 && shape.stride == 1 && shape.padding == 1 &&
         shape.inputs % 16 == 0;
}

Winograd::Winograd(const LayerShape& shape, std::span<const float> weights, std::span<const float> bias)
    : shape_(shape) {
  const LayerShape row_shape{1, 3, shape.inputs, shape.outputs, 1, 0, false, false};
  const size_t size = weights.size() / 3;
  const std::vector<float> no_bias(bias.size());
  std::vector<float> mixed(size);
  for (int row = 0; row < kRowsIn; ++row) {
    const auto [above, level, below] = kWeightMix[row];
    for (size_t i = 0; i < size; ++i)
      mixed[i] = above * weights[i] + level * weights[size + i] + below * weights[2 * size + i];
    along_rows_.emplace_back(row_shape, mixed, row == kBiasedRow ? bias : no_bias);
  }
}

void Winograd::apply(const Padded& input, Padded& output) const {
  const std::vector<Padded> mixed = mixed_rows(input);
  std::vector<Padded> products = six_tensors(mixed[0].height, output.width, shape_.outputs);
  for (int row = 0; row < kRowsIn; ++row) along_rows_[row].apply(mixed[row], products[row]);

  const bool residual = shape_.residual, relu = shape_.relu;
  const ptrdiff_t length = ptrdiff_t{output.width} * shape_.outputs;
  const ptrdiff_t input_step = input.at(0, 1) - input.at(0, 0);
  const ptrdiff_t output_step = ptrdiff_t{output.storage.width} * shape_.outputs;
  for (int top = 0; top < output.height; top += kRowsOut) {
    RowStarts from{};
    for (int row = 0; row < kRowsIn; ++row) from[row] = products[row].at(0, top / kRowsOut);
    const float* before = input.at(0, top);
    float* after = output.at(0, top);
    const int rows = std::min(kRowsOut, output.height - top);
    for (ptrdiff_t at = 0; at < length; at += kLanes) {
      const auto values = mix_products(load_rows(from, at));
      for (int row = 0; row < rows; ++row) {
        const Floats value = residual ? values[row] + simd::load(before + row * input_step + at) : values[row];
        simd::store(after + row * output_step + at, relu ? simd::max(value, Floats{}) : value);
      }
    }
  }
}

}  // namespace earcore
