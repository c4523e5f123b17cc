#include "earcore/kernels/icp2d.hpp"

#include <cmath>
#include <limits>
#include <vector>

#include "earcore/base/error.hpp"
#include "earcore/base/simd.hpp"
#include "earcore/kernels/kd_tree.hpp"

namespace earcore::kernels {
namespace {

using simd::Floats;
using simd::Ints;
using simd::kLanes;
using Tree = KdTree<2>;

// Squared distances must fit a float.
constexpr double kMaxCoordinate = 1e15;

Point2 operator-(Point2 a, Point2 b) { return {a.x - b.x, a.y - b.y}; }
Point2 operator+(Point2 a, Point2 b) { return {a.x + b.x, a.y + b.y}; }
Point2 operator/(Point2 a, double divisor) { return {a.x / divisor, a.y / divisor}; }
double dot(Point2 a, Point2 b) { return a.x * b.x + a.y * b.y; }
double cross(Point2 a, Point2 b) { return a.x * b.y - a.y * b.x; }
bool finite(Point2 p) { return std::isfinite(p.x) && std::isfinite(p.y); }

Point2 centroid(std::span<const Point2> points) {
  Point2 sum{};
  double count = 0;
  for (const Point2 point : points) {
    if (!finite(point)) continue;
    require(std::abs(point.x) + std::abs(point.y) < kMaxCoordinate, "coordinates must be below 1e15");
    sum = sum + point;
    ++count;
  }
  require(count > 0, "source and target each need at least one finite point");
  return sum / count;
}

// Points about their own centroid, in tree order. The search is in single precision and the fit in double.
struct Cloud {
  explicit Cloud(std::span<const Point2> given) : centre(centroid(given)), tree(entries(given, centre)) {
    points.reserve(tree.size());
    for (int index = 0; index < tree.size(); ++index) points.push_back(given[tree.id(index)] - centre);
  }

  static std::vector<Tree::Entry> entries(std::span<const Point2> given, Point2 centre) {
    std::vector<Tree::Entry> entries;
    entries.reserve(given.size());
    for (size_t index = 0; index < given.size(); ++index) {
      const Point2 p = given[index] - centre;
      if (finite(p)) entries.push_back({{static_cast<float>(p.x), static_cast<float>(p.y)}, static_cast<int>(index)});
    }
    return entries;
  }

  Point2 centre;
  Tree tree;
  std::vector<Point2> points;
};

// A register of queries walks the tree together. The guesses only bound the search: of equally near points, the
// first in tree order wins.
Ints nearest(const Tree& tree, Floats x, Floats y, Ints guess) {
  const float* xs = tree.coordinates(0);
  const float* ys = tree.coordinates(1);
  const auto squared = [](Floats dx, Floats dy) { return dx * dx + dy * dy; };
  constexpr float kSlack = 1.0001F;
  Floats best =
      squared(x - simd::gather(xs, guess), y - simd::gather(ys, guess)) * kSlack + std::numeric_limits<float>::min();
  Ints found = guess;
  tree.walk(
      [&](const Tree::Node& node) {
        const Floats dx = x - simd::min(simd::max(x, simd::splat(node.low[0])), simd::splat(node.high[0]));
        const Floats dy = y - simd::min(simd::max(y, simd::splat(node.low[1])), simd::splat(node.high[1]));
        return simd::any(squared(dx, dy) < best);
      },
      [&](const Tree::Node& leaf) {
        Floats leaf_best = simd::splat(std::numeric_limits<float>::infinity());
        Ints leaf_found{};
        for (int index = 0; index < Tree::kLeafSize; ++index) {
          const Floats distance = squared(x - xs[leaf.first + index], y - ys[leaf.first + index]);
          leaf_found = distance < leaf_best ? index - Ints{} : leaf_found;
          leaf_best = simd::min(distance, leaf_best);
        }
        found = leaf_best < best ? leaf_found + leaf.first : found;
        best = simd::min(leaf_best, best);
      });
  return found;
}

class Matcher {
 public:
  Matcher(const Tree& source, const Tree& target, const Rigid2& pose)
      : source_(source), target_(target), matches_(simd::round_up(source.size()) / kLanes) {
    for (int index = 0; index < simd::round_up(source.size()); ++index) {
      const Point2 p = pose({source.coordinates(0)[index], source.coordinates(1)[index]});
      matches_[index / kLanes][index % kLanes] =
          target.leaf_near({static_cast<float>(p.x), static_cast<float>(p.y)}).first;
    }
  }

  void update(const Rigid2& pose) {
    const auto cos = static_cast<float>(pose.cos), sin = static_cast<float>(pose.sin);
    const auto dx = static_cast<float>(pose.translation.x), dy = static_cast<float>(pose.translation.y);
    for (size_t group = 0; group < matches_.size(); ++group) {
      const Floats x = simd::load(source_.coordinates(0) + group * kLanes);
      const Floats y = simd::load(source_.coordinates(1) + group * kLanes);
      matches_[group] = nearest(target_, cos * x - sin * y + dx, sin * x + cos * y + dy, matches_[group]);
    }
  }

  int operator[](size_t index) const { return matches_[index / kLanes][index % kLanes]; }

 private:
  const Tree& source_;
  const Tree& target_;
  std::vector<Ints> matches_;
};

struct PairSums {
  void add(Point2 from, Point2 to, double squared_distance) {
    ++count;
    source = source + from;
    target = target + to;
    dots += dot(from, to);
    crosses += cross(from, to);
    squared_distances += squared_distance;
    scale += dot(from, from) + dot(to, to);
  }

  // Where the pairs leave the rotation open (one point on either side), it stays as it is.
  Rigid2 best_pose(Rigid2 pose) const {
    const double cos = dots - dot(source, target) / count;
    const double sin = crosses - cross(source, target) / count;
    if (const double length = std::hypot(cos, sin); length > 1e-12 * scale) {
      pose.cos = cos / length;
      pose.sin = sin / length;
    }
    pose.translation = pose.translation + (target / count - pose(source / count));
    return pose;
  }

  int count = 0;
  Point2 source{}, target{};
  double dots = 0, crosses = 0, squared_distances = 0, scale = 0;
};

}  // namespace

Icp2dResult icp2d(std::span<const Point2> source, std::span<const Point2> target, const Icp2dOptions& options) {
  require(options.max_iterations >= 0, "max_iterations must not be negative");
  require(options.tolerance >= 0, "tolerance must not be negative");
  require(options.max_distance > 0, "max_distance must be positive");
  const Cloud from(source), to(target);
  double spread = 0;
  for (const Point2 point : from.points) spread += dot(point, point) / from.tree.size();

  Icp2dResult result;
  Rigid2 pose{.translation = from.centre - to.centre};
  Matcher matches(from.tree, to.tree, pose);
  for (;; ++result.iterations) {
    matches.update(pose);
    PairSums sums;
    for (size_t index = 0; index < from.points.size(); ++index) {
      const Point2 match = to.points[matches[index]];
      const Point2 gap = pose(from.points[index]) - match;
      if (dot(gap, gap) <= options.max_distance * options.max_distance)
        sums.add(from.points[index], match, dot(gap, gap));
    }
    result.pairs = sums.count;
    result.rmse =
        sums.count > 0 ? std::sqrt(sums.squared_distances / sums.count) : std::numeric_limits<double>::infinity();
    if (sums.count == 0 || result.converged || result.iterations == options.max_iterations) break;

    const Rigid2 next = sums.best_pose(pose);
    const Point2 turn{next.cos - pose.cos, next.sin - pose.sin};
    const Point2 shift = next.translation - pose.translation;
    result.converged = std::sqrt(dot(turn, turn) * spread + dot(shift, shift)) < options.tolerance;
    pose = next;
  }
  pose.translation = pose(Point2{} - from.centre) + to.centre;
  result.target_from_source = pose;
  return result;
}

}  // namespace earcore::kernels
