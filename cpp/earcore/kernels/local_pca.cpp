#include "earcore/kernels/local_pca.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "earcore/base/error.hpp"
#include "earcore/base/parallel.hpp"
#include "earcore/base/simd.hpp"
#include "earcore/kernels/kd_tree.hpp"

namespace earcore::kernels {
namespace {

using simd::Floats;
using simd::Ints;
using simd::kLanes;
using Tree = KdTree<3>;
using Vector = std::array<Floats, 3>;
using Matrix = std::array<Vector, 3>;

constexpr int kLeavesPerTask = 128;
constexpr int kJacobiSweeps = 4;

Floats dot(const Vector& a, const Vector& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

// The points that may lie within the radius of a leaf's points. The leaf's points share this one list.
class Nearby {
 public:
  Nearby(const Tree& tree, float radius) : tree_(tree), squared_radius_(radius * radius) {}

  void collect(int first) {
    if (std::exchange(leaf_, first) == first) return;
    Tree::Position low, high;
    for (int axis = 0; axis < 3; ++axis) {
      const auto [least, most] = std::ranges::minmax(std::span(tree_.coordinates(axis) + first, Tree::kLeafSize));
      low[axis] = least;
      high[axis] = most;
    }
    const float reach = squared_radius_ * 1.0001F;
    count_ = 0;
    tree_.walk([&](const Tree::Node& node) { return Tree::squared_gap(node, low, high) <= reach; },
               [&](const Tree::Node& leaf) {
                 if (indices_.size() < count_ + Tree::kLeafSize) indices_.resize(2 * (count_ + Tree::kLeafSize));
                 for (int start = leaf.first; start < leaf.first + Tree::kLeafSize; start += kLanes) {
                   Floats total{};
                   for (int axis = 0; axis < 3; ++axis) {
                     const Floats values = simd::load(tree_.coordinates(axis) + start);
                     const Floats gap = simd::max(simd::max(low[axis] - values, values - high[axis]), Floats{});
                     total += gap * gap;
                   }
                   const Ints index = start + simd::lane_numbers();
                   count_ += simd::store_where(&indices_[count_], index, (total <= reach) & (index < tree_.size()));
                 }
               });
  }

  // Calls visit(offset, inside) for each point. Offsets from the centres keep the moments exact far from the
  // origin. They are zero outside the radius, like the centre's own.
  template <typename Visit>
  void for_each(const Vector& centres, const Visit& visit) const {
    const float *x = tree_.coordinates(0), *y = tree_.coordinates(1), *z = tree_.coordinates(2);
    for (const int32_t index : std::span(indices_.data(), count_)) {
      Vector offset{x[index] - centres[0], y[index] - centres[1], z[index] - centres[2]};
      const Ints inside = dot(offset, offset) <= squared_radius_;
      for (Floats& value : offset) value = inside ? value : Floats{};
      visit(offset, inside);
    }
  }

 private:
  const Tree& tree_;
  float squared_radius_;
  std::vector<int32_t> indices_;
  size_t count_ = 0;
  int leaf_ = -1;
};

// Scaled to a trace of one.
Matrix covariance(const Nearby& nearby, const Vector& centres) {
  Ints negative_count{};
  Vector sum{};
  Matrix products{};
  nearby.for_each(centres, [&](const Vector& offset, Ints inside) {
    negative_count += inside;
    for (int row = 0; row < 3; ++row) {
      sum[row] += offset[row];
      for (int column = row; column < 3; ++column) products[row][column] += offset[row] * offset[column];
    }
  });
  const Floats weight = -1 / simd::to_floats(negative_count);
  const Floats trace = products[0][0] + products[1][1] + products[2][2] - dot(sum, sum) * weight;
  const Floats scale = 1 / (trace + std::numeric_limits<float>::min());
  for (int row = 0; row < 3; ++row) {
    for (int column = row; column < 3; ++column) {
      products[row][column] = products[column][row] = (products[row][column] - sum[row] * sum[column] * weight) * scale;
    }
  }
  return products;
}

// One Jacobi rotation, which zeroes a[P][Q].
template <int P, int Q>
void rotate(Matrix& a, Matrix& axes) {
  constexpr int kOther = 3 - P - Q;
  // Dropping what is already negligible keeps slow subnormal numbers away.
  const Floats off = simd::abs(a[P][Q]) > 1e-9F ? a[P][Q] : Floats{};
  const Floats half_gap = 0.5F * (a[Q][Q] - a[P][P]);
  const Floats root = simd::sqrt(half_gap * half_gap + off * off) + 1e-18F;
  const Floats tan = off / (half_gap + (half_gap < 0 ? -root : root));
  const Floats cos = 1 / simd::sqrt(1 + tan * tan);
  const Floats sin = tan * cos;
  const auto turn = [&](Floats& p, Floats& q) {
    const Floats old_p = p;
    p = cos * p - sin * q;
    q = sin * old_p + cos * q;
  };
  a[P][P] -= tan * off;
  a[Q][Q] += tan * off;
  a[P][Q] = a[Q][P] = Floats{};
  turn(a[kOther][P], a[kOther][Q]);
  a[P][kOther] = a[kOther][P];
  a[Q][kOther] = a[kOther][Q];
  for (int axis = 0; axis < 3; ++axis) turn(axes[P][axis], axes[Q][axis]);
}

// Eigenvectors, by falling eigenvalue.
Matrix principal_axes(Matrix a) {
  Matrix axes{};
  for (int axis = 0; axis < 3; ++axis) axes[axis][axis] = simd::splat(1);
  for (int sweep = 0; sweep < kJacobiSweeps; ++sweep) {
    rotate<0, 2>(a, axes);
    rotate<1, 2>(a, axes);
    rotate<0, 1>(a, axes);
  }
  for (const int upper : {0, 1, 0}) {
    const Ints swapped = a[upper][upper] < a[upper + 1][upper + 1];
    const auto order = [&](Floats& first, Floats& second) {
      const Floats old_first = first;
      first = swapped ? second : first;
      second = swapped ? old_first : second;
    };
    order(a[upper][upper], a[upper + 1][upper + 1]);
    for (int axis = 0; axis < 3; ++axis) order(axes[upper][axis], axes[upper + 1][axis]);
  }
  return axes;
}

Floats feature(const Nearby& nearby, const Vector& centres) {
  const Matrix axes = principal_axes(covariance(nearby, centres));
  std::array<Floats, 2> low{}, high{};
  nearby.for_each(centres, [&](const Vector& offset, Ints /*inside*/) {
    for (int axis = 0; axis < 2; ++axis) {
      const Floats along = dot(offset, axes[axis]);
      low[axis] = simd::min(low[axis], along);
      high[axis] = simd::max(high[axis], along);
    }
  });
  return (high[0] - low[0]) - (high[1] - low[1]);
}

}  // namespace

std::vector<float> local_pca(std::span<const Point> points, float radius, int threads) {
  require(radius > 0 && std::isfinite(radius), "radius must be positive and finite");
  std::vector<Tree::Entry> entries;
  entries.reserve(points.size());
  for (size_t index = 0; index < points.size(); ++index) {
    const Point point = points[index];
    if (point.valid()) entries.push_back({{point.x, point.y, point.z}, static_cast<int32_t>(index)});
  }
  const Tree tree(std::move(entries));

  std::vector<float> features(points.size(), kMissing);
  parallel_for((tree.leaf_count() + kLeavesPerTask - 1) / kLeavesPerTask, threads, [&](size_t task) {
    constexpr int kPointsPerTask = kLeavesPerTask * Tree::kLeafSize;
    const int begin = static_cast<int>(task) * kPointsPerTask;
    Nearby nearby(tree, radius);
    Vector centres{simd::splat(kMissing)};
    Floats values{};
    for (int first = begin; first < std::min(begin + kPointsPerTask, tree.size()); first += kLanes) {
      const Vector previous = centres;
      for (int axis = 0; axis < 3; ++axis) centres[axis] = simd::load(tree.coordinates(axis) + first);
      // Sensors that write zeros for missing points give thousands of copies of one, each the neighbour of all.
      if (simd::any((centres[0] != previous[0]) | (centres[1] != previous[1]) | (centres[2] != previous[2]))) {
        nearby.collect(first - first % Tree::kLeafSize);
        values = feature(nearby, centres);
      }
      for (int lane = 0; lane < kLanes; ++lane) features[tree.id(first + lane)] = values[lane];
    }
  });
  return features;
}

}  // namespace earcore::kernels
