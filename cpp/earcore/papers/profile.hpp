// The nose tip and the sector behind it (Ding, Zhang and Li, section 2.1.1), in a left profile.
#pragma once

#include <array>
#include <cstdint>

#include "earcore/papers/range_image.hpp"

namespace earcore::papers {

// Steps 1 and 2: x and y. `face_width` and `nose_range` are the paper's 100 and 60 pixels.
std::array<int, 2> nose_tip(Depth depth, float face_width, float nose_range);

// Step 3. Distances are in space, for an image whose pixels are one unit of depth wide.
Image<uint8_t> sector(Depth depth, std::array<int, 2> nose, float half_angle, float nearest, float farthest);

}  // namespace earcore::papers
