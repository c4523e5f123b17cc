#include "earcore/papers/height_map.hpp"

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <vector>

#include "earcore/base/error.hpp"

namespace earcore::papers {
namespace {

// Calls visit(cell, weight) for the span x span cells under a tent at `at`, which lies well inside the map.
template <typename Visit>
void under_tent(Point at, float reach, auto span, ptrdiff_t width, Visit visit) {
  const int left = static_cast<int>(at.x - reach) + 1;
  const int top = static_cast<int>(at.y - reach) + 1;
  for (int down = 0; down < span; ++down) {
    const float row_weight = std::max(reach - std::abs(static_cast<float>(top + down) - at.y), 0.0F);
    for (int across = 0; across < span; ++across) {
      const float weight = row_weight * std::max(reach - std::abs(static_cast<float>(left + across) - at.x), 0.0F);
      visit((top + down) * width + left + across, weight);
    }
  }
}

struct Cell {
  float front, sum, weight;
};

void splat(std::span<const Point> points, float reach, auto span, float layer_mm, Image<Cell>& map) {
  Cell* cells = map.pixels.data();
  for (const Point at : points) {
    under_tent(at, reach, span, map.width, [&](ptrdiff_t cell, float weight) {
      if (weight > 0) cells[cell].front = std::min(cells[cell].front, at.z);
    });
  }
  for (const Point at : points) {
    under_tent(at, reach, span, map.width, [&](ptrdiff_t cell, float weight) {
      const float seen = at.z < cells[cell].front + layer_mm ? weight : 0.0F;
      cells[cell].sum += seen * at.z;
      cells[cell].weight += seen;
    });
  }
}

}  // namespace

Image<float> height_map(std::span<const Point> points, const Transform& T_map_points, int width, int height,
                        float pitch_mm, float reach_mm, float thickness_mm) {
  require(width > 0 && height > 0 && pitch_mm > 0 && reach_mm > 0 && reach_mm < 100 * pitch_mm,
          "the map's size, pitch or reach is out of range");
  const float reach = reach_mm / pitch_mm;
  const int span = static_cast<int>(std::ceil(2 * reach));
  const auto pad = static_cast<float>(span + 1);
  std::vector<Point> inside(points.size() + 1);
  size_t count = 0;
  for (const Point point : points) {
    const auto axis = [&](int row) {
      const auto& values = T_map_points[row];
      return dot({values[0], values[1], values[2]}, point) + values[3];
    };
    const Point at{axis(0) * (1 / pitch_mm), axis(1) * (1 / pitch_mm), axis(2)};
    inside[count] = {at.x + pad, at.y + pad, at.z};
    if (at.x > -reach && at.y > -reach && at.x < static_cast<float>(width - 1) + reach &&
        at.y < static_cast<float>(height - 1) + reach && std::abs(at.z) < thickness_mm) {
      ++count;
    }
  }
  inside.resize(count);

  Image<Cell> map(width + 2 * span + 3, height + 2 * span + 3, {thickness_mm, 0, 0});
  const float layer_mm = 2.5F * reach_mm;
  if (span == 2) {  // The usual case, unrolled.
    splat(inside, reach, std::integral_constant<int, 2>{}, layer_mm, map);
  } else {
    splat(inside, reach, span, layer_mm, map);
  }
  Image<float> depth(width, height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const Cell& cell = map(x + span + 1, y + span + 1);
      depth(x, y) = cell.weight > 0 ? cell.sum / cell.weight : kMissing;
    }
  }
  return depth;
}

}  // namespace earcore::papers
