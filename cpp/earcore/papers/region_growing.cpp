#include "earcore/papers/region_growing.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "earcore/base/error.hpp"
#include "earcore/base/simd.hpp"

namespace earcore::papers {
namespace {

// The counts above and left of each corner of a lattice, so that any rectangle on it costs four look-ups a bin.
class IntegralHistogram {
 public:
  IntegralHistogram(ImageView<const uint8_t> bins, std::span<const float> model, int step)
      : columns(bins.width / step),
        rows(bins.height / step),
        bins_(simd::round_up(static_cast<int>(model.size()))),
        model_(bins_),
        counts_(static_cast<size_t>(columns + 1) * (rows + 1) * bins_) {
    std::ranges::copy(model, model_.begin());
    const size_t last_bin = model.size() - 1;
    const float share = 1.0F / static_cast<float>(step * step);
    for (int y = 0; y < rows * step; ++y) {
      for (int x = 0; x < columns * step; ++x) {
        counts_[at(x / step + 1, y / step + 1) + std::min<size_t>(bins(x, y), last_bin)] += share;
      }
    }
    for (int y = 1; y <= rows; ++y) {
      for (int x = 1; x <= columns; ++x) {
        for (int bin = 0; bin < bins_; bin += simd::kLanes) {
          simd::store(&counts_[at(x, y) + bin],
                      load(x, y, bin) + load(x - 1, y, bin) + load(x, y - 1, bin) - load(x - 1, y - 1, bin));
        }
      }
    }
  }

  // Equation 9.
  float chi_square(int left, int top, int right, int bottom) const {
    const float per_cell = 1.0F / static_cast<float>((right - left) * (bottom - top));
    simd::Floats total{};
    for (int bin = 0; bin < bins_; bin += simd::kLanes) {
      const simd::Floats found =
          (load(right, bottom, bin) - load(left, bottom, bin) - load(right, top, bin) + load(left, top, bin)) *
          per_cell;
      const simd::Floats expected = simd::load(&model_[bin]);
      total += (found - expected) * (found - expected) / simd::max(found + expected, simd::splat(1e-5F));
    }
    return simd::sum(total);
  }

  int columns, rows;

 private:
  size_t at(int x, int y) const { return (static_cast<size_t>(y) * (columns + 1) + x) * bins_; }
  simd::Floats load(int x, int y, int bin) const { return simd::load(&counts_[at(x, y) + bin]); }

  int bins_;
  std::vector<float> model_;
  std::vector<float> counts_;
};

// The first and last lattice lines of each extent that is at least `smallest` and at most `largest` long.
std::vector<std::pair<int, int>> grown_extents(float first, float last, int lines, int axis, std::array<int, 2> reach,
                                               const Growth& growth) {
  const auto line = [&](float pixel) { return static_cast<int>(std::lround(pixel / static_cast<float>(growth.step))); };
  std::vector<std::pair<int, int>> extents;
  for (int from = std::max(line(first) - reach[0] / growth.step, 0); from <= line(first); ++from) {
    for (int to = std::max(line(last + 1), from + 1); to <= std::min(line(last + 1) + reach[1] / growth.step, lines);
         ++to) {
      const int length = (to - from) * growth.step;
      if (length >= growth.smallest[axis] && length <= growth.largest[axis]) extents.emplace_back(from, to);
    }
  }
  return extents;
}

// The helix is an arc that leans back, with its weight towards the back of the head.
bool opens_left(const Component& seed) {
  const float weight_to_right = (2 * seed.x - seed.left - seed.right) / (seed.right - seed.left + 1);
  return weight_to_right + 0.5F * std::cos(seed.angle) > 0;
}

}  // namespace

std::vector<Region> grow_regions(ImageView<const uint8_t> bins, std::span<const Component> components,
                                 std::span<const float> model, const Growth& growth) {
  require(model.size() > 1 && growth.step > 0, "expected a histogram and a positive step");
  const IntegralHistogram histogram(bins, model, growth.step);
  const auto pixel = [&](int line) { return static_cast<float>(line * growth.step); };
  std::vector<Region> regions;
  for (const Component& seed : components) {
    Region best{seed.left, seed.top, seed.right, seed.bottom, std::numeric_limits<float>::infinity()};
    const auto sideways = opens_left(seed) ? std::array{growth.reach, 0} : std::array{0, growth.reach};
    const auto across = grown_extents(seed.left, seed.right, histogram.columns, 0, sideways, growth);
    for (const auto& [top, bottom] :
         grown_extents(seed.top, seed.bottom, histogram.rows, 1, {growth.reach, 0}, growth)) {
      for (const auto& [left, right] : across) {
        const float chi_square = histogram.chi_square(left, top, right, bottom);
        if (chi_square < best.chi_square)
          best = {pixel(left), pixel(top), pixel(right) - 1, pixel(bottom) - 1, chi_square};
      }
    }
    regions.push_back(best);
  }
  return regions;
}

}  // namespace earcore::papers
