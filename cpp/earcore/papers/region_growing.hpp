// Template matching by histograms of shape index (Chen and Bhanu, section 2.4).
#pragma once

#include <array>
#include <span>
#include <vector>

#include "earcore/papers/components.hpp"

namespace earcore::papers {

struct Region {
  float left, top, right, bottom;  // Inclusive.
  float chi_square;                // Infinite if no rectangle of a permitted size was reached.
};

struct Growth {
  int step;                     // Pixels between the rectangles tried.
  int reach;                    // The paper's gamma: how far a rectangle may grow up and towards the face.
  std::array<int, 2> smallest;  // Width and height.
  std::array<int, 2> largest;
};

// For each component, the rectangle grown from its own whose histogram is nearest to `model`. `bins` holds each
// pixel's bin.
std::vector<Region> grow_regions(ImageView<const uint8_t> bins, std::span<const Component> components,
                                 std::span<const float> model, const Growth& growth);

}  // namespace earcore::papers
