#include "earcore/surface/survey.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <map>

#include "earcore/base/error.hpp"

namespace earcore {
namespace {

constexpr float kFirstRadiusMm = 16;
constexpr double kCameraDamping = 0.1;  // for samples that lie in a plane

template <typename Combine>
Sample combined(const Sample& a, const Sample& b, Combine combine) {
  return {{combine(a.point.x, b.point.x), combine(a.point.y, b.point.y), combine(a.point.z, b.point.z)},
          combine(a.column, b.column),
          combine(a.row, b.row),
          combine(a.spacing_mm, b.spacing_mm)};
}

void merge(Layer& layer, const Layer& other) {
  layer.low = combined(layer.low, other.low, [](float a, float b) { return std::min(a, b); });
  layer.high = combined(layer.high, other.high, [](float a, float b) { return std::max(a, b); });
  layer.count += other.count;
  const float share = static_cast<float>(other.count) / static_cast<float>(layer.count);
  layer.mean_spacing_mm += share * (other.mean_spacing_mm - layer.mean_spacing_mm);
}

}  // namespace

Survey::Survey(PointGrid grid, int stride, float coarsest_mm) {
  require(stride > 0, "the stride must be positive");
  for (int y = 0; y + 1 < grid.height; y += stride) {
    for (int x = 0; x + 1 < grid.width; x += stride) {
      const Point point = grid(x, y);
      if (!point.valid()) continue;
      ++measured_;
      const Point right = grid(x + 1, y) - point, below = grid(x, y + 1) - point;
      if (!(right + below).valid() || dot(right, right) == 0 || dot(below, below) == 0) continue;
      ++joined_;
      const float spacing = std::max(std::abs(right.x), std::abs(below.y));
      const float rise = std::max(std::abs(right.z), std::abs(below.z));
      if (spacing > 0 && spacing <= coarsest_mm && rise < 3 + 4 * spacing) {
        samples_.push_back({point, static_cast<float>(x), static_cast<float>(y), spacing});
      }
    }
  }
}

// No gap fits inside a slab as thick as itself, so the samples need no sorting.
std::vector<Layer> Survey::layers(float gap_mm) const {
  require(gap_mm > 0, "the gap must be positive");
  std::map<float, Layer> slabs;
  for (const Sample& sample : samples_) {
    const Layer alone{sample, sample, sample.spacing_mm, 1};
    const auto [slab, is_new] = slabs.try_emplace(std::floor(sample.point.z / gap_mm), alone);
    if (!is_new) merge(slab->second, alone);
  }
  std::vector<Layer> layers;
  for (const auto& [_, slab] : slabs) {
    if (layers.empty() || slab.low.point.z - layers.back().high.point.z > gap_mm) {
      layers.push_back(slab);
    } else {
      merge(layers.back(), slab);
    }
  }
  return layers;
}

std::vector<Sample> Survey::nearest(Point centre, size_t count) const {
  count = std::min(count, size());
  require(count > 0 && centre.valid(), "expected a finite centre and at least one sample");
  const auto distance = [&](const Sample& sample) { return dot(sample.point - centre, sample.point - centre); };
  std::vector<Sample> near;
  for (float limit = kFirstRadiusMm * kFirstRadiusMm; near.size() < count; limit *= 3) {
    near.clear();
    std::ranges::copy_if(samples_, std::back_inserter(near), [&](const Sample& s) { return distance(s) <= limit; });
  }
  std::ranges::nth_element(near, near.begin() + static_cast<ptrdiff_t>(count) - 1, {}, distance);
  near.resize(count);
  return near;
}

Neighbourhood Survey::around(Point centre, size_t count) const {
  const std::vector<Sample> near = nearest(centre, count);
  Sample middle{};
  for (float seen = 0; const Sample& sample : near) {
    seen += 1;
    middle = combined(middle, sample, [&](float mean, float value) { return mean + (value - mean) / seen; });
  }
  Eigen::Matrix3d moments = kCameraDamping * Eigen::Matrix3d::Identity();
  Eigen::Vector3d with_columns = Eigen::Vector3d::Zero(), with_rows = with_columns;
  for (const Sample& sample : near) {
    const auto [x, y, z] = sample.point - middle.point;
    const Eigen::Vector3d offset(x, y, z);
    moments.noalias() += offset * offset.transpose();
    with_columns += (sample.column - middle.column) * offset;
    with_rows += (sample.row - middle.row) * offset;
  }
  const auto solve = [inverse = moments.inverse().eval()](const Eigen::Vector3d& products) {
    const Eigen::Vector3f gradient = (inverse * products).cast<float>();
    return Point{gradient.x(), gradient.y(), gradient.z()};
  };
  return {middle, solve(with_columns), solve(with_rows)};
}

Sample Survey::nearest_to_pixel(float column, float row) const {
  require(size() > 0, "expected at least one sample");
  return std::ranges::min(samples_, {}, [&](const Sample& s) { return std::hypot(s.column - column, s.row - row); });
}

}  // namespace earcore
