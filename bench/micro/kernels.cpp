// Each kernel on one thread, on synthetic input at about a tenth, one and ten times the usual size.
#include <benchmark/benchmark.h>

#include <cmath>
#include <limits>
#include <nanoflann.hpp>
#include <random>
#include <vector>

#include "earcore/kernels/dalm.hpp"
#include "earcore/kernels/icp2d.hpp"
#include "earcore/kernels/local_pca.hpp"
#include "earcore/kernels/pit.hpp"
#include "earcore/kernels/shape_index.hpp"
#include "earcore/kernels/shortlist.hpp"

namespace {

using namespace earcore;

constexpr int kFeatures = 360;
constexpr int kDescriptorLength = 128;

template <typename T>
Image<T> noise(int width, int height, float deviation, unsigned seed = 0) {
  std::mt19937 random(seed);
  std::normal_distribution<float> normal(0, deviation);
  Image<T> image(width, height);
  for (T& value : image.pixels) value = static_cast<T>(normal(random));
  return image;
}

// A folded surface, 4 by 3, with a laser scanner's spacing and noise. `holes` is the share of points missing.
Image<Point> surface(int width, double holes) {
  const Image<float> jitter = noise<float>(width, width * 3 / 4, 0.25F);
  std::mt19937 random(1);
  std::bernoulli_distribution missing(holes);
  Image<Point> points(jitter.width, jitter.height);
  for (int v = 0; v < points.height; ++v) {
    for (int u = 0; u < points.width; ++u) {
      const float x = 0.57F * static_cast<float>(u), y = 0.57F * static_cast<float>(v);
      points(u, v) = {x, y, missing(random) ? kMissing : 2000 + 5 * std::sin(x / 6) * std::cos(y / 9) + jitter(u, v)};
    }
  }
  return points;
}

std::vector<kernels::Point2> spiral(int count, double angle) {
  std::vector<kernels::Point2> points;
  for (int index = 0; index < count; ++index) {
    const double t = 8.0 * index / count;
    points.push_back({(10 + 4 * t) * std::cos(t + angle), 1.6 * (10 + 4 * t) * std::sin(t + angle)});
  }
  return points;
}

int argument(const benchmark::State& state, int index) { return static_cast<int>(state.range(index)); }

template <typename Work>
void measure(benchmark::State& state, size_t items, const Work& work) {
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(work());
  state.SetItemsProcessed(state.iterations() * static_cast<int64_t>(items));
}

void pit_candidates(benchmark::State& state) {
  const Image<Point> points = surface(argument(state, 0), 0.01);
  Image<float> depth(points.width, points.height);
  for (size_t index = 0; index < depth.pixels.size(); ++index) depth.pixels[index] = points.pixels[index].z;
  measure(state, depth.pixels.size(), [&] { return kernels::pit_candidates(depth.view(), 30, 150); });
}

void icp2d(benchmark::State& state) {
  const auto source = spiral(argument(state, 0), 0.15), target = spiral(5 * argument(state, 0), 0);
  measure(state, source.size(),
          [&] { return kernels::icp2d(source, target, {30, 0, std::numeric_limits<double>::infinity()}); });
}

void local_pca(benchmark::State& state) {
  const Image<Point> points = surface(argument(state, 0), 0.01);
  measure(state, points.pixels.size(), [&] { return kernels::local_pca(points.pixels, 5, 1); });
}

struct NanoflannCloud {
  std::vector<Point> points;

  size_t kdtree_get_point_count() const { return points.size(); }
  float kdtree_get_pt(size_t index, size_t axis) const {
    return axis == 0 ? points[index].x : axis == 1 ? points[index].y : points[index].z;
  }
  bool kdtree_get_bbox(auto& /*box*/) const { return false; }
};

// Only the search that local_pca would need, were it built on nanoflann and not on its own SIMD k-d tree.
void nanoflann_radius_search(benchmark::State& state) {
  const NanoflannCloud cloud{surface(argument(state, 0), 0).pixels};
  measure(state, cloud.points.size(), [&] {
    const nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<float, NanoflannCloud>, NanoflannCloud, 3>
        tree(3, cloud);
    std::vector<nanoflann::ResultItem<uint32_t, float>> found;
    size_t total = 0;
    for (const Point& point : cloud.points) total += tree.radiusSearch(&point.x, 5 * 5, found, {0, false});
    return total;
  });
}

void shape_index(benchmark::State& state) {
  const Image<Point> points = surface(argument(state, 0), argument(state, 1) / 100.0);
  measure(state, points.pixels.size(), [&] { return kernels::shape_index(points.view(), 7, 1); });
}

void dalm_factorise(benchmark::State& state) {
  const Image<float> dictionary = noise<float>(argument(state, 0), kFeatures, 0.05F);
  measure(state, 1, [&] { return kernels::Dalm(dictionary.view(), true); });
}

void dalm_100_steps(benchmark::State& state) {
  const kernels::Dalm solver(noise<float>(argument(state, 0), kFeatures, 0.05F).view(), true);
  const Image<float> probes = noise<float>(kFeatures, argument(state, 1), 0.05F, 1);
  measure(state, probes.height, [&] { return solver.solve(probes.view(), {100, 0}, 1); });
}

void shortlist(benchmark::State& state) {
  const Image<int8_t> descriptors = noise<int8_t>(kDescriptorLength, argument(state, 0), 15);
  const Image<int8_t> probes = noise<int8_t>(kDescriptorLength, argument(state, 1), 15, 1);
  measure(state, probes.height, [&] { return kernels::shortlist(descriptors.view(), probes.view(), 50, 1); });
}

BENCHMARK(pit_candidates)->ArgName("width")->Arg(202)->Arg(640)->Arg(2024);
BENCHMARK(icp2d)->ArgName("source")->Arg(30)->Arg(300)->Arg(3000);
BENCHMARK(local_pca)->ArgName("width")->Arg(36)->Arg(114)->Arg(362);
BENCHMARK(nanoflann_radius_search)->ArgName("width")->Arg(114);
BENCHMARK(shape_index)->ArgNames({"width", "holes%"})->ArgsProduct({{202, 640, 2024}, {0, 5}});
BENCHMARK(dalm_factorise)->ArgName("atoms")->Arg(62)->Arg(620)->Arg(6200);
BENCHMARK(dalm_100_steps)->ArgNames({"atoms", "probes"})->ArgsProduct({{62, 620, 6200}, {1, 24}});
BENCHMARK(shortlist)->ArgNames({"rows", "probes"})->ArgsProduct({{1000, 100'000}, {1, 64}});

}  // namespace
