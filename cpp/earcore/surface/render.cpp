#include "earcore/surface/render.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>

#include "earcore/base/error.hpp"

namespace earcore {
namespace {

constexpr int kBorder = 3;
constexpr float kSheetCells = 2.5F;  // how far behind a cell's nearest point the same sheet may lie
constexpr float kLeastDensity = 0.12F;
constexpr float kSeeThroughSpacing = 0.5F;  // in cells
constexpr float kDenseSpacing = 0.8F;

using Pair = float __attribute__((vector_size(8)));
using Quad = float __attribute__((vector_size(16)));
using QuadInts = int32_t __attribute__((vector_size(16)));

// Points with x and y in cells and z in millimetres.
using Placed = std::span<const Quad>;

// Keeps the points that fall on the map. It has no branches: holes in hair would defeat their prediction.
size_t place(const PointWindow& points, const Transform& to_cells, Quad low, Quad high, Quad* placed) {
  const auto& [a, b, c] = to_cells.rows;
  const Quad along_x{a.x, b.x, c.x, 0}, along_y{a.y, b.y, c.y, 0}, along_z{a.z, b.z, c.z, 0};
  const Quad shift{to_cells.translation.x, to_cells.translation.y, to_cells.translation.z, 0};
  size_t count = 0;
  for (int y = 0; y < points.height; ++y) {
    const Point* point = points.first + y * points.row_step;
    for (int x = 0; x < points.width; ++x, point += points.column_step) {
      const Quad p = shift + point->z * along_z + point->x * along_x + point->y * along_y;
      placed[count] = p;
      const auto inside = std::bit_cast<std::array<uint64_t, 2>>((p > low) & (p < high));
      count += static_cast<size_t>((inside[0] & inside[1]) == UINT64_MAX);
    }
  }
  return count;
}

// Lowers the limit of the cell that each point is in, once moved by `offset`, to the point's depth plus `offset`'s.
void limit_depths(Placed points, Quad offset, Image<float>& farthest) {
  for (const Quad point : points) {
    const Quad moved = point + offset;
    const QuadInts cell = __builtin_convertvector(moved, QuadInts);
    float& limit = farthest(cell[0], cell[1]);
    limit = std::min(limit, moved[2]);
  }
}

Pair load_pair(const float* from) { return Pair{from[0], from[1]}; }

// Each point goes to the four cells about it, with bilinear weights. A sum is a weight and a weighted depth.
void spread_dense(Placed points, const Image<float>& farthest, Image<Pair>& sums) {
  const ptrdiff_t width = sums.width;
  const float* limits = farthest.pixels.data();
  Pair* cells = sums.pixels.data();
  for (const Quad p : points) {
    const QuadInts cell = __builtin_convertvector(p, QuadInts);
    const Quad part = p - __builtin_convertvector(cell, Quad);
    const ptrdiff_t above = cell[1] * width + cell[0], below = above + width;
    const Quad limit = __builtin_shufflevector(load_pair(limits + above), load_pair(limits + below), 0, 1, 2, 3);
    const Quad tent =
        (Quad{1, 0, 1, 0} + Quad{-1, 1, -1, 1} * part[0]) * (Quad{1, 1, 0, 0} + Quad{-1, -1, 1, 1} * part[1]);
    const Quad weight = p[2] < limit ? tent : 0, depth = weight * p[2];
    cells[above] += __builtin_shufflevector(weight, depth, 0, 4);
    cells[above + 1] += __builtin_shufflevector(weight, depth, 1, 5);
    cells[below] += __builtin_shufflevector(weight, depth, 2, 6);
    cells[below + 1] += __builtin_shufflevector(weight, depth, 3, 7);
  }
}

Quad tent(float place, int first, float slope) {
  const Quad off = (Quad{0, 1, 2, 3} + (static_cast<float>(first) - place)) * slope;
  const Quad weight = 1 - (off < 0 ? -off : off);
  return weight > 0 ? weight : 0;
}

// Each point goes to the sixteen cells about it, under a tent of the given radius.
void spread_sparse(Placed points, float radius, const Image<float>& farthest, Image<Pair>& sums) {
  const float slope = 1 / radius;
  for (const Quad p : points) {
    const int left = static_cast<int>(p[0]) - 1, top = static_cast<int>(p[1]) - 1;
    const Quad across = tent(p[0], left, slope), down = tent(p[1], top, slope);
    for (int row = 0; row < 4; ++row) {
      Quad limit;
      std::memcpy(&limit, &farthest(left, top + row), sizeof limit);
      const Quad weight = p[2] < limit ? across * down[row] : 0, depth = weight * p[2];
      for (int k = 0; k < 4; ++k) sums(left + k, top + row) += Pair{weight[k], depth[k]};
    }
  }
}

}  // namespace

Image<float> render(const PointWindow& points, float spacing_mm, const Transform& T_points_map, const MapShape& map) {
  require(map.width > 0 && map.height > 0 && map.pitch_mm > 0 && spacing_mm > 0, "a map's sizes must be positive");
  const auto width = static_cast<float>(map.width), height = static_cast<float>(map.height);
  const float cells_per_mm = 1 / map.pitch_mm;
  Transform to_cells = inverse(T_points_map);
  to_cells.rows[0] = cells_per_mm * to_cells.rows[0];
  to_cells.rows[1] = cells_per_mm * to_cells.rows[1];
  to_cells.translation.x = cells_per_mm * to_cells.translation.x + (width - 1) / 2 + kBorder;
  to_cells.translation.y = cells_per_mm * to_cells.translation.y + (height - 1) / 2 + kBorder;
  const auto room = std::make_unique_for_overwrite<Quad[]>(static_cast<size_t>(points.width) * points.height);
  const Quad low{kBorder - 1, kBorder - 1, -map.reach_mm, -1}, high{width + kBorder, height + kBorder, map.reach_mm, 1};
  const Placed placed(room.get(), place(points, to_cells, low, high, room.get()));

  const float sheet_mm = kSheetCells * map.pitch_mm, spacing = spacing_mm * cells_per_mm;
  Image<float> farthest(map.width + 2 * kBorder, map.height + 2 * kBorder, INFINITY);
  limit_depths(placed, Quad{0.5F, 0.5F, sheet_mm, 0}, farthest);
  // A cloud holds back surfaces too, which would show between sparse points in front.
  if (points.height == 1 && spacing > kSeeThroughSpacing) {
    for (const float x : {0.F, 1.F}) {
      for (const float y : {0.F, 1.F}) limit_depths(placed, Quad{x, y, 2 * sheet_mm, 0}, farthest);
    }
  }

  const float radius = spacing < kDenseSpacing ? 1 : std::min(1.3F * spacing, 2.F);
  Image<Pair> sums(farthest.width, farthest.height);
  radius > 1 ? spread_sparse(placed, radius, farthest, sums) : spread_dense(placed, farthest, sums);

  const float least_weight = kLeastDensity * radius * radius / (spacing * spacing);
  Image<float> depth(map.width, map.height);
  for (int y = 0; y < map.height; ++y) {
    const auto* sum = reinterpret_cast<const float*>(&sums(kBorder, y + kBorder));
    float* row = depth.row(y);
    for (ptrdiff_t x = 0; x < map.width; ++x)
      row[x] = sum[2 * x + 1] / (sum[2 * x] > least_weight ? sum[2 * x] : kMissing);
  }
  return depth;
}

}  // namespace earcore
