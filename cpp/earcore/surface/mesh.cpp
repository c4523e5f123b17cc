#include "earcore/surface/mesh.hpp"

#include <algorithm>

#include "earcore/base/error.hpp"

namespace earcore {
namespace {

constexpr double kMostSamples = 2e7;

// Multiples of the plastic number's inverse powers, taken modulo 1, fill the unit square evenly.
float next_fraction(uint32_t& state, uint32_t step) {
  state += step;
  return static_cast<float>(state) * 0x1p-32F;
}

}  // namespace

std::vector<Point> sample_mesh(std::span<const Point> vertices, std::span<const Triangle> triangles, Point centre,
                               float radius_mm, float spacing_mm) {
  require(spacing_mm > 0, "the spacing must be positive");
  std::vector<Point> samples;
  uint32_t u_state = 0, v_state = 0;
  int drawn = 0;
  double due = 0;  // the remainder carries over, so that triangles smaller than a sample get their share
  for (const Triangle& triangle : triangles) {
    for (const int32_t corner : triangle) {
      require(corner >= 0 && static_cast<size_t>(corner) < vertices.size(), "a triangle names a missing vertex");
    }
    const Point a = vertices[triangle[0]], ab = vertices[triangle[1]] - a, ac = vertices[triangle[2]] - a;
    if (!(norm(a - centre) - std::sqrt(std::max(dot(ab, ab), dot(ac, ac))) < radius_mm)) continue;
    due += norm(cross(ab, ac)) / (2 * spacing_mm * spacing_mm);
    require(due < kMostSamples, "the mesh's area is far larger than a person's");
    for (const int end = static_cast<int>(due); drawn < end; ++drawn) {
      const float u = next_fraction(u_state, 3242174889U), v = next_fraction(v_state, 2447445414U);
      const Point point = u + v > 1 ? a + (1 - u) * ab + (1 - v) * ac : a + u * ab + v * ac;
      if (norm(point - centre) < radius_mm) samples.push_back(point);
    }
  }
  return samples;
}

}  // namespace earcore
