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
    for (int step = 0; step < panels_; ++step) multiply_panel<Count>(backwards ? panels_ - 1 - step : step, products);
  }

 private:
  using Row = std::array<simd::Floats, kPanelRegisters>;

  template <int Count>
  void multiply_panel(ptrdiff_t panel, std::span<const Product> products) const {
    const Row* rows = rows_.data() + panel * height_;
    std::array<Row, Count> sums{};
    for (int y = 0; y < height_; ++y) {
#pragma GCC unroll 6
      for (int index = 0; index < Count; ++index) {
        const float weight = products[index].vector[y];
        for (int part = 0; part < kPanelRegisters; ++part) sums[index][part] += weight * rows[y][part];
      }
    }
#pragma GCC unroll 6
    for (int index = 0; index < Count; ++index) {
      for (ptrdiff_t part = 0; part < kPanelRegisters; ++part) {
        simd::store(products[index].result + panel * kPanelWidth + part * simd::kLanes, sums[index][part]);
      }
    }
  }

  int height_ = 0;
  int panels_ = 0;
  std::vector<Row> rows_;
};

}  // namespace earcore::kernels
