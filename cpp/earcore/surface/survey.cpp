#include "earcore/surface/survey.hpp"

#include <algorithm>

#include "earcore/base/error.hpp"

namespace earcore {

std::vector<Sample> survey(PointGrid grid, int stride, float coarsest_mm) {
  require(stride > 0, "the stride must be positive");
  std::vector<Sample> samples;
  for (int y = 0; y + 1 < grid.height; y += stride) {
    for (int x = 0; x + 1 < grid.width; x += stride) {
      const Point point = grid(x, y);
      if (!point.valid()) continue;
      const Point right = grid(x + 1, y) - point, below = grid(x, y + 1) - point;
      if (!(right + below).valid()) continue;
      const float spacing = std::max(std::abs(right.x), std::abs(below.y));
      const float rise = std::max(std::abs(right.z), std::abs(below.z));
      if (spacing > 0 && spacing <= coarsest_mm && rise < 3 + 4 * spacing) {
        samples.push_back({point, static_cast<float>(x), static_cast<float>(y), spacing});
      }
    }
  }
  return samples;
}

}  // namespace earcore
