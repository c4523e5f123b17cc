#include "earcore/surface/cells.hpp"

#include <algorithm>
#include <cmath>

#include "earcore/base/error.hpp"

namespace earcore {

Image<uint16_t> pack_cells(ImageView<const float> depth_mm, ImageView<const float> trust) {
  require(depth_mm.width == trust.width && depth_mm.height == trust.height, "depth and trust must have one size");
  Image<uint16_t> cells(depth_mm.width, depth_mm.height);
  for (size_t i = 0; i < cells.pixels.size(); ++i) {
    const float steps = std::rint(depth_mm.data[i] * (1 / kDepthStepMm));
    const float level = std::rint(std::min(std::max(0.F, trust.data[i]), 1.F) * kTrustLevels);
    const float cell = std::abs(steps) < kZeroDepth ? (steps + kZeroDepth) * (kTrustLevels + 1) + level : 0;
    cells.pixels[i] = static_cast<uint16_t>(cell);
  }
  return cells;
}

}  // namespace earcore
