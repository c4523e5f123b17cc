// A matrix laid out once for many products with a few vectors. For .cpp files only.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <vector>

#include "earcore/base/image.hpp"
#include "earcore/base/simd.hpp"

namespace earcore::kernels {

class PackedMatrix {
 public:
  // The sums of one panel for this many vectors fill the registers.
  static constexpr int kMaxVectors = 6;
  static constexpr int kPanelRegisters = simd::kLanes == 16 ? 4 : 2;
  static constexpr int kPanelWidth = kPanelRegisters * simd::kLanes;

  // The room that a product of this length needs. Its padding is written as zero.
  static int padded(int length) { return (length + kPanelWidth - 1) / kPanelWidth * kPanelWidth; }

  struct Product {
    const float* vector;
    float* result;
  };

  PackedMatrix() = default;

  explicit PackedMatrix(ImageView<const float> matrix)
      : height_(matrix.height),
        panels_(padded(matrix.width) / kPanelWidth),
        rows_(static_cast<size_t>(height_) * panels_) {
    for (int y = 0; y < height_; ++y) {
      for (int x = 0; x < matrix.width; x += kPanelWidth) {
        std::memcpy(&rows_[static_cast<size_t>(x / kPanelWidth) * height_ + y], &matrix(x, y),
                    sizeof(float) * std::min(kPanelWidth, matrix.width - x));
      }
    }
  }

  // resultᵀ = vectorᵀ matrix, each sum in the same order however many products there are. Alternating `backwards`
  // starts each pass on the panels that the last left in the cache.
  template <int Count = kMaxVectors>
  void multiply(std::span<const Product> products, bool backwards) const {
    if constexpr (Count > 1) {
      if (products.size() < Count) return multiply<Count - 1>(products, backwards);
    }
    // With few vectors, several panels at once give the CPU enough independent sums.
    constexpr int kGroup = std::max(1, 8 / (Count * kPanelRegisters));
    const int groups = panels_ / kGroup;
    for (int step = 0; step < groups; ++step)
      multiply_panels<Count, kGroup>(kGroup * (backwards ? groups - 1 - step : step), products);
    for (int panel = groups * kGroup; panel < panels_; ++panel) multiply_panels<Count, 1>(panel, products);
  }

 private:
  using Row = std::array<simd::Floats, kPanelRegisters>;

  template <int Count, int Panels>
  void multiply_panels(ptrdiff_t first, std::span<const Product> products) const {
    constexpr int kRegisters = Panels * kPanelRegisters;
    const Row* rows = rows_.data() + first * height_;
    std::array<std::array<simd::Floats, kRegisters>, Count> sums{};
    for (int y = 0; y < height_; ++y) {
#pragma GCC unroll 6
      for (int index = 0; index < Count; ++index) {
        const float weight = products[index].vector[y];
#pragma GCC unroll 8
        for (int part = 0; part < kRegisters; ++part)
          sums[index][part] += weight * rows[part / kPanelRegisters * height_ + y][part % kPanelRegisters];
      }
    }
#pragma GCC unroll 6
    for (int index = 0; index < Count; ++index) {
#pragma GCC unroll 8
      for (int part = 0; part < kRegisters; ++part) {
        simd::store(products[index].result + first * kPanelWidth + part * simd::kLanes, sums[index][part]);
      }
    }
  }

  int height_ = 0;
  int panels_ = 0;
  std::vector<Row> rows_;
};

}  // namespace earcore::kernels
