// A quick look over a range image, to learn where its surfaces are and how finely they are sampled.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "earcore/base/point.hpp"

namespace earcore {

struct Sample {
  Point point;
  float column;
  float row;
  float spacing_mm;  // between neighbouring pixels, across the line of sight
};

// Samples whose depths follow each other without a gap. `low` and `high` bound each field.
struct Layer {
  Sample low, high;
  float mean_spacing_mm;
  int count;
};

// The mean of some samples, and the affine camera that fits them, in pixels a millimetre.
struct Neighbourhood {
  Sample middle;
  Point column_gradient, row_gradient;
};

class Survey {
 public:
  // One sample every `stride` pixels, leaving out those on a step or with a spacing above `coarsest_mm`.
  Survey(PointGrid grid, int stride, float coarsest_mm);

  size_t size() const { return samples_.size(); }
  // Of the measured pixels that it looked at, the share with two distinct neighbours. 0 if there were none.
  float joined_share() const { return static_cast<float>(joined_) / static_cast<float>(std::max(measured_, 1)); }
  // Nearest first.
  std::vector<Layer> layers(float gap_mm) const;
  // Of the `count` samples nearest to the centre.
  Neighbourhood around(Point centre, size_t count) const;
  Sample nearest_to_pixel(float column, float row) const;

 private:
  std::vector<Sample> nearest(Point centre, size_t count) const;

  std::vector<Sample> samples_;
  int measured_ = 0, joined_ = 0;
};

}  // namespace earcore
