// A register of quadric patches: their fit to incomplete windows, and their shape index. For .cpp files only.
#pragma once

#include <array>
#include <numbers>

#include "earcore/base/point.hpp"
#include "earcore/base/simd.hpp"

namespace earcore::kernels::quadric {

using simd::Floats;
using simd::Ints;
using Vector = std::array<Floats, 3>;

// The terms 1, u, v, u², uv and v², with u along a row and v down a column.
inline constexpr int kTerms = 6;
inline constexpr std::array<int, kTerms> kPowerOfU{0, 1, 0, 2, 1, 0};
inline constexpr std::array<int, kTerms> kPowerOfV{0, 0, 1, 0, 1, 2};

using Coefficients = std::array<Floats, kTerms>;
// Of x, y and z.
using Patch = std::array<Coefficients, 3>;
// [i][j] is the sum of uⁱvʲ over a window's valid points, for i + j ≤ 4.
using Moments = std::array<std::array<Floats, 5>, 5>;

// The normal equations as LDLᵀ: Lᵀ above the diagonal, and D⁻¹ on it. Singular equations give NaN solutions.
using Factors = std::array<std::array<Floats, kTerms>, kTerms>;

inline void factorise(const Moments& moments, Factors& factors) {
  constexpr float kLeastPivot = 1e-4F;
  const auto gram = [&](int row, int column) {
    return moments[kPowerOfU[row] + kPowerOfU[column]][kPowerOfV[row] + kPowerOfV[column]];
  };
  Factors upper;
  Ints regular = ~Ints{};
#pragma GCC unroll 6
  for (int row = 0; row < kTerms; ++row) {
#pragma GCC unroll 6
    for (int column = row; column < kTerms; ++column) {
      upper[row][column] = gram(row, column);
#pragma GCC unroll 6
      for (int above = 0; above < row; ++above) upper[row][column] -= factors[above][row] * upper[above][column];
    }
    regular &= upper[row][row] > kLeastPivot * gram(row, row);
    factors[row][row] = 1 / upper[row][row];
#pragma GCC unroll 6
    for (int column = row + 1; column < kTerms; ++column) factors[row][column] = upper[row][column] * factors[row][row];
  }
  factors.back().back() = regular ? factors.back().back() : simd::splat(kMissing);
}

// From right-hand sides to coefficients. The constant term is not needed, and is left unsolved.
inline void solve(const Factors& factors, Coefficients& terms) {
#pragma GCC unroll 6
  for (int row = 1; row < kTerms; ++row) {
#pragma GCC unroll 6
    for (int above = 0; above < row; ++above) terms[row] -= factors[above][row] * terms[above];
  }
#pragma GCC unroll 6
  for (int row = kTerms - 1; row > 0; --row) {
    terms[row] *= factors[row][row];
#pragma GCC unroll 6
    for (int column = kTerms - 1; column > row; --column) terms[row] -= factors[row][column] * terms[column];
  }
}

inline Floats dot(const Vector& a, const Vector& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

// atan(t) / π for t from 0 to 1, to 4e-6 (Abramowitz and Stegun, 4.4.47).
inline Floats half_turns(Floats t) {
  const Floats s = t * t;
  return t * std::numbers::inv_pi_v<float> *
         (0.9998660F + s * (-0.3302995F + s * (0.1801410F + s * (-0.0851330F + s * 0.0208351F))));
}

// A patch that bends by less than `rounding` times the size of its coordinates is a plane.
inline Floats shape_index(const Patch& patch, const Vector& centre, float rounding) {
  const auto term = [&](int index) { return Vector{patch[0][index], patch[1][index], patch[2][index]}; };
  Vector du = term(1), dv = term(2);
  // The index does not depend on the tangents' common length, so bring it near 1, whatever the unit.
  const Floats scale = 1 / (simd::abs(du[0]) + simd::abs(du[1]) + simd::abs(du[2]));
  for (int axis = 0; axis < 3; ++axis) {
    du[axis] *= scale;
    dv[axis] *= scale;
  }
  const Vector normal{du[1] * dv[2] - du[2] * dv[1], du[2] * dv[0] - du[0] * dv[2], du[0] * dv[1] - du[1] * dv[0]};
  // The fundamental forms. l, m and n share a positive factor.
  const Floats e = dot(du, du), f = dot(du, dv), g = dot(dv, dv);
  const Floats l = dot(term(3), normal), m = 0.5F * dot(term(4), normal), n = dot(term(5), normal);
  // Half the sum and half the difference of the principal curvatures, likewise.
  const Floats mean = 0.5F * (e * n + g * l) - f * m;
  const Floats spread = simd::sqrt(simd::max(Floats{}, mean * mean - (e * g - f * f) * (l * n - m * m)));

  const Floats size = simd::abs(mean);
  Floats angle = half_turns(simd::min(size, spread) / simd::max(size, spread));
  angle = size > spread ? 0.5F - angle : angle;
  const Floats noise =
      simd::abs(centre[0] * normal[0]) + simd::abs(centre[1] * normal[1]) + simd::abs(centre[2] * normal[2]);
  angle = simd::abs(l) + simd::abs(m) + simd::abs(n) <= rounding * noise ? Floats{} : angle;
  return mean * normal[2] < 0 ? 0.5F - angle : 0.5F + angle;
}

}  // namespace earcore::kernels::quadric
