#include "earcore/papers/height_map.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "earcore/base/error.hpp"

namespace earcore::papers {
namespace {

// Calls visit(x, y, weight) for the cells under a tent of radius `reach` at `at`, both in cells.
template <typename Visit>
void under_tent(Point at, float reach, int width, int height, Visit visit) {
  const int left = std::max(static_cast<int>(std::ceil(at.x - reach)), 0);
  const int right = std::min(static_cast<int>(std::ceil(at.x + reach)), width);
  const int bottom = std::min(static_cast<int>(std::ceil(at.y + reach)), height);
  for (int y = std::max(static_cast<int>(std::ceil(at.y - reach)), 0); y < bottom; ++y) {
    const float down = reach - std::abs(static_cast<float>(y) - at.y);
    for (int x = left; x < right; ++x) visit(x, y, down * (reach - std::abs(static_cast<float>(x) - at.x)));
  }
}

}  // namespace

Image<float> height_map(std::span<const Point> points, const Transform& T_map_points, int width, int height,
                        float pitch_mm, float reach_mm, float thickness_mm) {
  require(width > 0 && height > 0 && pitch_mm > 0 && reach_mm > 0 && reach_mm < 100 * pitch_mm,
          "the map's size, pitch or reach is out of range");
  const float reach = reach_mm / pitch_mm;
  const float layer_mm = 2.5F * reach_mm;
  Image<float> front(width, height, thickness_mm);
  std::vector<Point> inside;
  for (const Point point : points) {
    const auto axis = [&](int row) {
      const auto& values = T_map_points[row];
      return dot({values[0], values[1], values[2]}, point) + values[3];
    };
    const Point at{axis(0) / pitch_mm, axis(1) / pitch_mm, axis(2)};
    if (!(at.x > -reach && at.y > -reach && at.x < static_cast<float>(width) + reach &&
          at.y < static_cast<float>(height) + reach && std::abs(at.z) < thickness_mm)) {
      continue;
    }
    inside.push_back(at);
    under_tent(at, reach, width, height, [&](int x, int y, float) { front(x, y) = std::min(front(x, y), at.z); });
  }
  Image<float> depth(width, height);
  Image<float> weights(width, height);
  for (const Point at : inside) {
    under_tent(at, reach, width, height, [&](int x, int y, float weight) {
      const float seen = at.z < front(x, y) + layer_mm ? weight : 0.0F;
      depth(x, y) += seen * at.z;
      weights(x, y) += seen;
    });
  }
  for (size_t cell = 0; cell < depth.pixels.size(); ++cell) {
    depth.pixels[cell] = weights.pixels[cell] > 0 ? depth.pixels[cell] / weights.pixels[cell] : kMissing;
  }
  return depth;
}

}  // namespace earcore::papers
