// A template's surface. python/earcore/surface.py reads the same layout.
#pragma once

#include <cstdint>

#include "earcore/base/image.hpp"

namespace earcore {

// The top 12 bits of a cell are its depth and the low 4 its trust. 0 is a cell that was not measured.
using Cells = ImageView<const uint16_t>;

inline constexpr int kTrustBits = 4;
inline constexpr int kTrustLevels = (1 << kTrustBits) - 1;
inline constexpr float kDepthStepMm = 0.02F;
inline constexpr float kZeroDepth = 2048;

// Trust runs from 0 to 1. A depth beyond the cells' range counts as missing.
Image<uint16_t> pack_cells(ImageView<const float> depth_mm, ImageView<const float> trust);

}  // namespace earcore
