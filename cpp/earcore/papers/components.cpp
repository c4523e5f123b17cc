#include "earcore/papers/components.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace earcore::papers {
namespace {

struct Pixel {
  int x, y;
};

Component describe(const std::vector<Pixel>& pixels) {
  const auto [left, right] = std::ranges::minmax(pixels, {}, &Pixel::x);
  const auto [top, bottom] = std::ranges::minmax(pixels, {}, &Pixel::y);
  const auto area = static_cast<double>(pixels.size());
  double x = 0;
  double y = 0;
  for (const Pixel pixel : pixels) {
    x += pixel.x;
    y += pixel.y;
  }
  x /= area;
  y /= area;
  double a_minus_c = 0;
  double b = 0;
  for (const Pixel pixel : pixels) {
    const double across = pixel.x - x;
    const double up = y - pixel.y;
    a_minus_c += across * across - up * up;
    b += 2 * across * up;
  }
  const double angle = 0.5 * std::atan2(b, a_minus_c);
  const auto single = [](double value) { return static_cast<float>(value); };
  return {single(area),   single(x),     single(y),       single(angle < 0 ? angle + std::numbers::pi : angle),
          single(left.x), single(top.y), single(right.x), single(bottom.y)};
}

}  // namespace

Labelling label(Mask mask) {
  Labelling result{Image<int32_t>(mask.width, mask.height), {}};
  std::vector<Pixel> pixels;
  const auto claim = [&](int x, int y) {
    if (mask(x, y) == 0 || result.labels(x, y) != 0) return false;
    result.labels(x, y) = static_cast<int32_t>(result.components.size()) + 1;
    pixels.push_back({x, y});
    return true;
  };
  for (int row = 0; row < mask.height; ++row) {
    for (int column = 0; column < mask.width; ++column) {
      if (!claim(column, row)) continue;
      for (size_t next = 0; next < pixels.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows meanwhile
        const Pixel pixel = pixels[next];
        for (int y = std::max(pixel.y - 1, 0); y < std::min(pixel.y + 2, mask.height); ++y) {
          for (int x = std::max(pixel.x - 1, 0); x < std::min(pixel.x + 2, mask.width); ++x) claim(x, y);
        }
      }
      result.components.push_back(describe(pixels));
      pixels.clear();
    }
  }
  return result;
}

Image<uint8_t> dilate(Mask mask, int radius) {
  Image<uint8_t> result(mask.width, mask.height);
  const int width = mask.width;
  std::vector<uint8_t> padded(width + 2 * std::max(radius, 0));
  for (int y = 0; y < mask.height; ++y) {
    std::ranges::fill(padded, 0);
    for (int row = std::max(y - radius, 0); row < std::min(y + radius + 1, mask.height); ++row) {
      const uint8_t* from = mask.row(row);
      uint8_t* to = padded.data() + radius;
      for (int x = 0; x < width; ++x) to[x] |= from[x];
    }
    for (int shift = 0; shift <= 2 * radius; ++shift) {
      const uint8_t* from = padded.data() + shift;
      uint8_t* to = result.row(y);
      for (int x = 0; x < width; ++x) to[x] |= from[x];
    }
  }
  return result;
}

}  // namespace earcore::papers
