// One register of floats or ints, as wide as the level being built. For .cpp files only: the width is no part of
// the core's interface. Arithmetic, comparisons and `mask ? a : b` come from the compiler's vector extensions.
#pragma once

#include <cstdint>
#include <cstring>

#if defined(__SSE2__)
#include <immintrin.h>
#endif

namespace earcore::simd {

#if defined(__AVX512F__)
inline constexpr int kLanes = 16;
#elif defined(__AVX2__)
inline constexpr int kLanes = 8;
#else
inline constexpr int kLanes = 4;
#endif

using Floats = float __attribute__((vector_size(4 * kLanes)));
using Ints = int32_t __attribute__((vector_size(4 * kLanes)));

constexpr int round_up(int count) { return (count + kLanes - 1) / kLanes * kLanes; }

inline Floats splat(float value) { return value - Floats{}; }

inline Floats load(const float* from) {
  Floats values;
  std::memcpy(&values, from, sizeof values);
  return values;
}

inline void store(float* to, Floats values) { std::memcpy(to, &values, sizeof values); }

// 0, 1, 2, ...
inline Ints lane_numbers() {
  Ints numbers{};
  for (int lane = 0; lane < kLanes; ++lane) numbers[lane] = lane;
  return numbers;
}

inline Floats to_floats(Ints values) { return __builtin_convertvector(values, Floats); }
inline Ints truncate(Floats values) { return __builtin_convertvector(values, Ints); }

// min and max give `b` where either is NaN.
inline Floats min(Floats a, Floats b) { return a < b ? a : b; }
inline Floats max(Floats a, Floats b) { return a > b ? a : b; }
inline Floats abs(Floats values) { return reinterpret_cast<Floats>(reinterpret_cast<Ints>(values) & INT32_MAX); }

inline Floats sqrt(Floats values) {
  for (int lane = 0; lane < kLanes; ++lane) values[lane] = __builtin_sqrtf(values[lane]);
  return values;
}

inline Floats gather(const float* table, Ints index) {
#if defined(__AVX512F__)
  return _mm512_mask_i32gather_ps(Floats{}, 0xffff, reinterpret_cast<__m512i>(index), table, 4);
#elif defined(__AVX2__)
  return _mm256_i32gather_ps(table, reinterpret_cast<__m256i>(index), 4);
#else
  return Floats{table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
#endif
}

inline float sum(Floats values) {
  float total = 0;
  for (int lane = 0; lane < kLanes; ++lane) total += values[lane];
  return total;
}

}  // namespace earcore::simd
