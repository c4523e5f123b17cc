#include "earcore/papers/edges.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace earcore::papers {
namespace {

// Pixels with no slope get 0, as does the border.
Image<float> squared_slope(Depth depth) {
  Image<float> result(depth.width, depth.height);
  for (int y = 1; y + 1 < depth.height; ++y) {
    const float* row = depth.row(y);
    float* out = result.row(y);
    for (int x = 1; x + 1 < depth.width; ++x) {
      const float across = row[x + 1] - row[x - 1];
      const float down = row[x + depth.width] - row[x - depth.width];
      const float square = 0.25F * (across * across + down * down);
      out[x] = square > 0 ? square : 0.0F;
    }
  }
  return result;
}

// The offset of the neighbour that lies most nearly along the gradient.
ptrdiff_t along_gradient(const float* depth, ptrdiff_t width) {
  constexpr float kTanEighth = 0.41421356F;
  const float across = depth[1] - depth[-1];
  const float down = depth[width] - depth[-width];
  if (std::abs(down) < kTanEighth * std::abs(across)) return 1;
  if (std::abs(across) < kTanEighth * std::abs(down)) return width;
  return across * down > 0 ? width + 1 : width - 1;
}

}  // namespace

Image<uint8_t> canny(Depth depth, float low, float high) {
  const Image<float> squares = squared_slope(depth);
  const ptrdiff_t width = depth.width;
  Image<uint8_t> edges(depth.width, depth.height);
  std::vector<uint8_t> weak(depth.size());
  std::vector<ptrdiff_t> pending;
  for (ptrdiff_t index = 0; index < std::ssize(weak); ++index) {
    const float* square = squares.pixels.data() + index;
    if (!(*square > low * low)) continue;
    const ptrdiff_t step = along_gradient(depth.data + index, width);
    if (*square <= square[-step] || *square < square[step]) continue;
    if (*square > high * high) {
      pending.push_back(index);
    } else {
      weak[index] = 1;
    }
  }
  while (!pending.empty()) {
    const ptrdiff_t index = pending.back();
    pending.pop_back();
    edges.pixels[index] = 1;
    for (const ptrdiff_t row : {index - width, index, index + width}) {
      for (const ptrdiff_t neighbour : {row - 1, row, row + 1}) {
        if (weak[neighbour] != 0) pending.push_back(neighbour);
        weak[neighbour] = 0;
      }
    }
  }
  return edges;
}

Image<float> step_edges(Depth depth, int radius) {
  Image<float> steps(depth.width, depth.height);
  for (int y = 0; y < depth.height; ++y) {
    const float* centre = depth.row(y);
    float* out = steps.row(y);
    for (int row = std::max(y - radius, 0); row < std::min(y + radius + 1, depth.height); ++row) {
      const float* other = depth.row(row);
      for (int shift = -radius; shift <= radius; ++shift) {
        const int end = depth.width - std::max(shift, 0);
        for (int x = std::max(-shift, 0); x < end; ++x) {
          const float step = std::abs(centre[x] - other[x + shift]);
          out[x] = step > out[x] ? step : out[x];
        }
      }
    }
  }
  return steps;
}

}  // namespace earcore::papers
