#include "earcore/kernels/pit.hpp"

#include <algorithm>
#include <cstdlib>
#include <random>

#include "earcore/base/error.hpp"
#include "earcore/base/point.hpp"
#include "earcore/base/simd.hpp"

namespace earcore::kernels {
namespace {

using simd::Floats;
using simd::Ints;
using simd::kLanes;

constexpr int kMaxRadius = 1000;
constexpr size_t kSamplesPerCheck = 4;

// The rows within reach of the current one, between margins of NaN, so that sampling needs no bounds checks.
class Window {
 public:
  Window(ImageView<const float> depth, int reach_x, int reach_y)
      : depth_(depth),
        reach_x_(reach_x),
        reach_y_(reach_y),
        stride_(simd::round_up(depth.width + reach_x)),
        rows_(2 * reach_y + 1),
        values_(static_cast<size_t>(stride_) * rows_ + reach_x + kLanes, kMissing) {
    for (int y = 0; y < reach_y; ++y) read_row(y);
  }

  // For y = 0, 1, 2, ... in turn.
  void move_to(int y) {
    read_row(y + reach_y_);
    centre_ = (y + reach_y_) % rows_;
  }

  const float* at(Pixel offset) const {
    int slot = centre_ + offset.y;
    slot += slot < 0 ? rows_ : slot >= rows_ ? -rows_ : 0;
    return values_.data() + slot * stride_ + reach_x_ + offset.x;
  }

 private:
  void read_row(int y) {
    float* to = values_.data() + (y + reach_y_) % rows_ * stride_ + reach_x_;
    if (y >= depth_.height) {
      std::fill_n(to, depth_.width, kMissing);
      return;
    }
    // Infinities become NaN.
    std::transform(depth_.row(y), depth_.row(y) + depth_.width, to, [](float z) { return z + 0 * z; });
  }

  ImageView<const float> depth_;
  int reach_x_, reach_y_;
  ptrdiff_t stride_;
  int rows_;
  int centre_ = 0;
  std::vector<float> values_;
};

// On a slope the first few samples rule out every lane, so most of the pattern is never read.
Ints pits_at(int x, const float* row, const std::vector<const float*>& samples) {
  const Floats centre = simd::load(row + x);
  Floats deepest = centre;
  Floats nearest = centre;
  for (size_t first = 0; first < samples.size(); first += kSamplesPerCheck) {
    if (!simd::any(deepest == centre)) return Ints{};
    for (size_t index = first; index < first + kSamplesPerCheck; ++index) {
      const Floats sample = simd::load(samples[index] + x);
      deepest = simd::max(sample, deepest);
      nearest = simd::min(sample, nearest);
    }
  }
  return (deepest == centre) & (nearest < centre);
}

}  // namespace

std::vector<Pixel> pit_pattern(int radius, int samples) {
  require(radius >= 1 && radius <= kMaxRadius, "radius must be from 1 to 1000 pixels");
  require(samples >= 1, "samples must be at least 1");
  std::vector<Pixel> disc;
  for (int y = -radius; y <= radius; ++y) {
    for (int x = -radius; x <= radius; ++x) {
      if (x * x + y * y <= radius * radius && (x != 0 || y != 0)) disc.push_back({x, y});
    }
  }
  // The standard fixes this engine's output, but not that of std::shuffle or the distributions.
  std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed)
  const size_t count = std::min<size_t>(samples, disc.size());
  for (size_t index = 0; index < count; ++index) std::swap(disc[index], disc[index + random() % (disc.size() - index)]);
  disc.resize(count);
  return disc;
}

std::vector<Pixel> pit_candidates(ImageView<const float> depth, int radius, int samples) {
  std::vector<Pixel> pattern = pit_pattern(radius, samples);
  std::erase_if(pattern, [&](Pixel offset) { return !depth.contains(std::abs(offset.x), std::abs(offset.y)); });
  if (pattern.empty()) return {};
  while (pattern.size() % kSamplesPerCheck != 0) pattern.push_back(pattern.front());

  Window window(depth, std::min(radius, depth.width), std::min(radius, depth.height));
  std::vector<const float*> sampled(pattern.size());
  std::vector<Pixel> candidates;
  for (int y = 0; y < depth.height; ++y) {
    window.move_to(y);
    std::ranges::transform(pattern, sampled.begin(), [&](Pixel offset) { return window.at(offset); });
    const float* row = window.at({0, 0});
    for (int x = 0; x < depth.width; x += kLanes) {
      const Ints pits = pits_at(x, row, sampled);
      if (!simd::any(pits)) continue;
      for (int lane = 0; lane < kLanes; ++lane) {
        if (pits[lane] != 0) candidates.push_back({x + lane, y});
      }
    }
  }
  return candidates;
}

}  // namespace earcore::kernels
