// A quick look over a range image, to learn where its surfaces are and how finely they are sampled.
#pragma once

#include <vector>

#include "earcore/base/point.hpp"

namespace earcore {

struct Sample {
  Point point;
  float column;
  float row;
  float spacing_mm;  // between neighbouring pixels, across the line of sight
};

// One sample every `stride` pixels, leaving out those on a step or with a spacing above `coarsest_mm`.
std::vector<Sample> survey(PointGrid grid, int stride, float coarsest_mm);

}  // namespace earcore
