#include "earcore/surface/render.hpp"

#include <algorithm>
#include <array>
#include <memory>

#include "earcore/base/error.hpp"

namespace earcore {
namespace {

constexpr int kBorder = 3;
constexpr float kSheetCells = 2.5F;  // how far behind a cell's nearest point the same sheet may lie
constexpr float kLeastDensity = 0.12F;
constexpr float kSeeThroughSpacing = 0.5F;  // in cells

struct Sum {
  float weight = 0;
  float depth = 0;
};

// A cloud holds back surfaces too, which would show between sparse points in front.
void hide_behind(std::span<const Point> points, float margin_mm, Image<float>& farthest) {
  for (const Point& p : points) {
    for (int corner = 0; corner < 4; ++corner) {
      float& limit = farthest(static_cast<int>(p.x) + corner % 2, static_cast<int>(p.y) + corner / 2);
      limit = std::min(limit, p.z + margin_mm);
    }
  }
}

// Spreads each point, given in cells, over the kSize × kSize cells about it with a tent of the given radius.
template <int kSize>
void spread(std::span<const Point> points, float radius, const Image<float>& farthest, Image<Sum>& sums) {
  const float slope = 1 / radius;
  for (const Point& p : points) {
    const int left = static_cast<int>(p.x) - (kSize / 2 - 1), top = static_cast<int>(p.y) - (kSize / 2 - 1);
    std::array<float, kSize> across{}, down{};
    for (int k = 0; k < kSize; ++k) {
      across[k] = std::max(0.F, 1 - slope * std::abs(static_cast<float>(left + k) - p.x));
      down[k] = std::max(0.F, 1 - slope * std::abs(static_cast<float>(top + k) - p.y));
    }
    for (int row = 0; row < kSize; ++row) {
      const float* limit = &farthest(left, top + row);
      Sum* sum = &sums(left, top + row);
      for (int k = 0; k < kSize; ++k) {
        const float weight = across[k] * down[row] * static_cast<float>(p.z < limit[k]);
        sum[k].weight += weight;
        sum[k].depth += weight * p.z;
      }
    }
  }
}

}  // namespace

Image<float> render(const PointWindow& points, float spacing_mm, const Transform& T_map_points, const MapShape& map) {
  require(map.width > 0 && map.height > 0 && map.pitch_mm > 0 && spacing_mm > 0, "a map's sizes must be positive");
  const auto width = static_cast<float>(map.width), height = static_cast<float>(map.height);
  const float cells_per_mm = 1 / map.pitch_mm;
  Transform to_cells = T_map_points;
  to_cells.rows[0] = cells_per_mm * to_cells.rows[0];
  to_cells.rows[1] = cells_per_mm * to_cells.rows[1];
  to_cells.translation.x = cells_per_mm * to_cells.translation.x + (width - 1) / 2 + kBorder;
  to_cells.translation.y = cells_per_mm * to_cells.translation.y + (height - 1) / 2 + kBorder;

  Image<float> farthest(map.width + 2 * kBorder, map.height + 2 * kBorder, INFINITY);
  const auto inside = std::make_unique_for_overwrite<Point[]>(static_cast<size_t>(points.width) * points.height);
  const float sheet_mm = kSheetCells * map.pitch_mm;
  size_t count = 0;
  for (int y = 0; y < points.height; ++y) {
    for (int x = 0; x < points.width; ++x) {
      const Point p = to_cells(points.first[y * points.row_step + x * points.column_step]);
      if (p.x > kBorder - 1 && p.x < width + kBorder && p.y > kBorder - 1 && p.y < height + kBorder &&
          std::abs(p.z) < map.reach_mm) {
        float& limit = farthest(static_cast<int>(std::rint(p.x)), static_cast<int>(std::rint(p.y)));
        limit = std::min(limit, p.z + sheet_mm);
        inside[count++] = p;
      }
    }
  }

  const float spacing = spacing_mm * cells_per_mm, radius = std::clamp(1.3F * spacing, 1.F, 2.F);
  if (points.height == 1 && spacing > kSeeThroughSpacing) hide_behind({inside.get(), count}, 2 * sheet_mm, farthest);
  Image<Sum> sums(farthest.width, farthest.height);
  (radius > 1 ? spread<4> : spread<2>)({inside.get(), count}, radius, farthest, sums);

  const float least_weight = kLeastDensity * radius * radius / (spacing * spacing);
  Image<float> depth(map.width, map.height);
  for (int y = 0; y < map.height; ++y) {
    for (int x = 0; x < map.width; ++x) {
      const Sum sum = sums(x + kBorder, y + kBorder);
      depth(x, y) = sum.weight > least_weight ? sum.depth / sum.weight : kMissing;
    }
  }
  return depth;
}

}  // namespace earcore
