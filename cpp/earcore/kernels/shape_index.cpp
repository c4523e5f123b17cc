#include "earcore/kernels/shape_index.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <type_traits>
#include <vector>

#include "earcore/base/error.hpp"
#include "earcore/base/parallel.hpp"
#include "earcore/kernels/quadric.hpp"

namespace earcore::kernels {
namespace {

using quadric::Terms;
using quadric::Vector;
using simd::Floats;
using simd::Ints;
using simd::kLanes;

constexpr int kMaxWindow = 33;
constexpr int kMargin = kMaxWindow / 2;
constexpr int kRowsPerTask = 120;
static_assert(kMargin % kLanes == 0);

// Rows of floats on register boundaries, between margins of NaN.
class Planes {
 public:
  Planes(int count, int width)
      // An odd number of cache lines a row spreads a column over the cache's sets.
      : stride_(((width + 2 * kMargin + 15) / 16 | 1) * 16L),
        values_(stride_ / kLanes * count, simd::splat(kMissing)) {}

  float* operator[](int plane) { return reinterpret_cast<float*>(values_.data()) + plane * stride_ + kMargin; }
  ptrdiff_t stride() const { return stride_; }

 private:
  ptrdiff_t stride_;
  std::vector<Floats> values_;
};

// Fits one row after another. Half is the window's reach: an int, or a constant that unrolls the loops.
template <typename Half>
class RowFitter {
 public:
  RowFitter(PointGrid points, Half half, int first_row)
      : points_(points), half_(half), ring_(3 * window(), points.width), columns_(9, points.width) {
    for (int y = first_row - half; y < first_row + half; ++y) read_row(y);
  }

  void fit_row(int y, float* indices) {
    read_row(y + half_);
    for (int v = -half_; v <= half_; ++v) rows_[v + half_] = ring_row(y + v);
    const auto occupied = [&](int x) { return x < points_.width && simd::any(simd::is_number(load(x, 0, 0))); };
    for (int begin = 0; begin < points_.width; begin += kLanes) {
      int end = begin;
      while (occupied(end)) end += kLanes;
      if (end == begin) continue;
      for (int x = begin - simd::round_up(half_); x < end + half_; x += kLanes) sum_columns(x);
      for (int x = begin; x < end; x += kLanes) {
        const Floats values = fit(x);
        if (x + kLanes <= points_.width) {
          simd::store(indices + x, values);
        } else {
          std::memcpy(indices + x, &values, sizeof(float) * (points_.width - x));
        }
      }
      begin = end;
    }
  }

 private:
  int window() const { return 2 * half_ + 1; }
  float mean_square() const { return static_cast<float>(half_ * (half_ + 1)) / 3; }
  float* ring_row(int y) { return ring_[3 * ((y + window()) % window())]; }
  Floats load(int x, int v, int axis) const { return simd::load(rows_[v + half_] + axis * ring_.stride() + x); }

  void read_row(int y) {
    float* __restrict xs = ring_row(y);
    float* __restrict ys = xs + ring_.stride();
    float* __restrict zs = ys + ring_.stride();
    if (y < 0 || y >= points_.height) {
      std::fill_n(xs, 2 * ring_.stride() + points_.width, kMissing);
      return;
    }
    const Point* __restrict row = points_.row(y);
    for (int x = 0; x < points_.width; ++x) {
      const float nan_unless_valid = 0 * (row[x].x + row[x].y + row[x].z);
      xs[x] = row[x].x + nan_unless_valid;
      ys[x] = row[x].y + nan_unless_valid;
      zs[x] = row[x].z + nan_unless_valid;
    }
  }

  // A line's products with 1, t and t² − mean(t²), which are orthogonal on it.
  template <typename Load>
  Vector project(const Load& at) const {
    const Floats middle = at(0);
    Floats even{}, odd{}, bend{};
    const int half = half_;
#pragma GCC unroll 4
    for (int step = 1; step <= half; ++step) {
      const auto t = static_cast<float>(step);
      const Floats after = at(step), before = at(-step);
      const Floats rise = (after + before) - 2 * middle;
      even = step == 1 ? after + before : even + (after + before);
      odd = step == 1 ? after - before : odd + t * (after - before);
      bend = step == 1 ? (1 - mean_square()) * rise : bend + (t * t - mean_square()) * rise;
    }
    return {even + middle, odd, bend};
  }

  void sum_columns(int x) {
    for (int axis = 0; axis < 3; ++axis) {
      const Vector sums = project([&](int v) { return load(x, v, axis); });
      for (int order = 0; order < 3; ++order) simd::store(columns_[3 * axis + order] + x, sums[order]);
    }
  }

  // In a whole window the terms are orthogonal, so the fit is a separable filter.
  Terms fit_whole(int x) {
    const auto size = static_cast<float>(window());
    const float odd_norm = size * mean_square();
    const float bend_norm = odd_norm * (size * size - 4) / 15;
    Terms terms;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
      const auto along_row = [&](int order) {
        return project([&](int u) { return simd::load(columns_[3 * axis + order] + x + u); });
      };
      const Vector level = along_row(0), slope = along_row(1), bend = along_row(2);
      terms[1][axis] = level[1] * (1 / (size * odd_norm));
      terms[2][axis] = slope[0] * (1 / (size * odd_norm));
      terms[3][axis] = level[2] * (1 / (size * bend_norm));
      terms[4][axis] = slope[1] * (1 / (odd_norm * odd_norm));
      terms[5][axis] = bend[0] * (1 / (size * bend_norm));
    }
    return terms;
  }

  Terms fit_partial(int x, const Vector& centre) const {
    quadric::Moments moments{};
    Terms terms{};
    for (int u = -half_; u <= half_; ++u) {
      std::array<Floats, 5> counts{};
      std::array<Vector, 3> sums{};
      const int half = half_;
#pragma GCC unroll 7
      for (int v = -half; v <= half; ++v) {
        const Ints valid = simd::is_number(load(x + u, v, 0));
        const std::array<float, 5> power = powers(v);
        for (int j = 0; j < 5; ++j) counts[j] += (valid ? simd::splat(1) : Floats{}) * power[j];
        for (int axis = 0; axis < 3; ++axis) {
          const Floats offset = valid ? load(x + u, v, axis) - centre[axis] : Floats{};
          for (int j = 0; j < 3; ++j) sums[j][axis] += offset * power[j];
        }
      }
      const std::array<float, 5> power = powers(u);
#pragma GCC unroll 5
      for (int i = 0; i < 5; ++i) {
#pragma GCC unroll 5
        for (int j = 0; i + j < 5; ++j) moments[i][j] += power[i] * counts[j];
      }
#pragma GCC unroll 6
      for (int term = 0; term < quadric::kTerms; ++term) {
        for (int axis = 0; axis < 3; ++axis) {
          terms[term][axis] += power[quadric::kPowerOfU[term]] * sums[quadric::kPowerOfV[term]][axis];
        }
      }
    }
    quadric::solve(moments, terms);
    return terms;
  }

  static std::array<float, 5> powers(int step) {
    const auto t = static_cast<float>(step);
    return {1, t, t * t, t * t * t, t * t * t * t};
  }

  Floats fit(int x) {
    const Vector centre{load(x, 0, 0), load(x, 0, 1), load(x, 0, 2)};
    const Ints valid = simd::is_number(centre[0]);
    Terms terms = fit_whole(x);
    if (simd::any(valid & ~simd::is_number(terms[5][0]))) terms = fit_partial(x, centre);
    const float rounding = std::numeric_limits<float>::epsilon() / static_cast<float>(half_ * half_);
    return quadric::shape_index(terms, centre, rounding);
  }

  PointGrid points_;
  Half half_;
  Planes ring_;     // x, y and z of the window's rows.
  Planes columns_;  // For x, y and z, the three projections of each column.
  std::array<const float*, kMaxWindow> rows_{};
};

template <typename Half>
void fit_rows(PointGrid points, Half half, int begin, Image<float>& indices) {
  RowFitter fitter(points, half, begin);
  for (int y = begin; y < std::min(begin + kRowsPerTask, points.height); ++y) fitter.fit_row(y, indices.row(y));
}

}  // namespace

Image<float> shape_index(PointGrid points, int window, int threads) {
  require(window >= 3 && window <= kMaxWindow && window % 2 == 1, "window must be odd, from 3 to 33 pixels");
  Image<float> indices(points.width, points.height, kMissing);
  parallel_for((points.height + kRowsPerTask - 1) / kRowsPerTask, threads, [&](size_t task) {
    const int begin = static_cast<int>(task) * kRowsPerTask;
    if (window == 7) {
      fit_rows(points, std::integral_constant<int, 3>{}, begin, indices);
    } else {
      fit_rows(points, window / 2, begin, indices);
    }
  });
  return indices;
}

}  // namespace earcore::kernels
