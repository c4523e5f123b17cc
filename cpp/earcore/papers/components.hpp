// Connected components and their moments (Chen and Bhanu, section 2.3).
#pragma once

#include <cstdint>
#include <vector>

#include "earcore/base/image.hpp"

namespace earcore::papers {

using Mask = ImageView<const uint8_t>;

struct Component {
  float area;
  float x, y;                      // The centre.
  float angle;                     // Of the long axis, in [0, pi), anticlockwise on the screen from the x axis.
  float left, top, right, bottom;  // Inclusive.
};

struct Labelling {
  Image<int32_t> labels;  // 0 for the background, else the component's index plus 1.
  std::vector<Component> components;
};

// With 8-connected neighbours, in the order of each component's first pixel.
Labelling label(Mask mask);

// By a square that reaches `radius` pixels each way.
Image<uint8_t> dilate(Mask mask, int radius);

}  // namespace earcore::papers
