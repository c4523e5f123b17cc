#include "earcore/surface/relief.hpp"

#include <algorithm>
#include <cmath>

#include "earcore/base/point.hpp"

namespace earcore {
namespace {

float difference(float before, float here, float after) {
  const float backward = here - before, forward = after - here;
  const float back = std::isnan(backward) ? forward : backward, ahead = std::isnan(forward) ? backward : forward;
  const float mean = (back + ahead) / 2;
  return std::isnan(mean) ? 0 : mean;
}

}  // namespace

Slopes slopes(ImageView<const float> depth, float pitch_mm) {
  Image<float> padded(depth.width + 2, depth.height + 2, kMissing);
  for (int y = 0; y < depth.height; ++y) std::copy_n(depth.row(y), depth.width, padded.row(y + 1) + 1);
  Slopes result{{depth.width, depth.height}, {depth.width, depth.height}};
  const float per_mm = 1 / pitch_mm;
  for (int y = 0; y < depth.height; ++y) {
    const float *above = padded.row(y) + 1, *here = padded.row(y + 1) + 1, *below = padded.row(y + 2) + 1;
    float *across = result.x.row(y), *down = result.y.row(y);
    for (int x = 0; x < depth.width; ++x) across[x] = per_mm * difference(here[x - 1], here[x], here[x + 1]);
    for (int x = 0; x < depth.width; ++x) down[x] = per_mm * difference(above[x], here[x], below[x]);
  }
  return result;
}

Tensor relief(ImageView<const float> depth, float pitch_mm, float depth_gain) {
  const Slopes slope = slopes(depth, pitch_mm);
  Tensor result(depth.height, depth.width, 4);
  const float *across = slope.x.pixels.data(), *down = slope.y.pixels.data();
  float* out = result.values.data();
  for (size_t i = 0; i < depth.size(); ++i) {
    const bool measured = !std::isnan(depth.data[i]);
    const float bound = 2 / std::sqrt(2 + across[i] * across[i] + down[i] * down[i]);
    out[4 * i] = measured ? 1 : 0;
    out[4 * i + 1] = bound * across[i];
    out[4 * i + 2] = bound * down[i];
    out[4 * i + 3] = measured ? depth_gain * depth.data[i] : 0;
  }
  return result;
}

}  // namespace earcore
