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
#if defined(__AVX512F__)
inline Floats min(Floats a, Floats b) { return _mm512_min_ps(a, b); }
inline Floats max(Floats a, Floats b) { return _mm512_max_ps(a, b); }
inline Floats sqrt(Floats values) { return _mm512_sqrt_ps(values); }
inline bool any(Ints mask) { return _mm512_movepi32_mask(reinterpret_cast<__m512i>(mask)) != 0; }
#elif defined(__AVX2__)
inline Floats min(Floats a, Floats b) { return _mm256_min_ps(a, b); }
inline Floats max(Floats a, Floats b) { return _mm256_max_ps(a, b); }
inline Floats sqrt(Floats values) { return _mm256_sqrt_ps(values); }
inline bool any(Ints mask) { return _mm256_movemask_ps(reinterpret_cast<__m256>(mask)) != 0; }
#else
inline Floats min(Floats a, Floats b) { return a < b ? a : b; }
inline Floats max(Floats a, Floats b) { return a > b ? a : b; }
inline Floats sqrt(Floats values) {
  for (int lane = 0; lane < kLanes; ++lane) values[lane] = __builtin_sqrtf(values[lane]);
  return values;
}
inline bool any(Ints mask) { return (mask[0] | mask[1] | mask[2] | mask[3]) != 0; }
#endif

inline Floats abs(Floats values) { return reinterpret_cast<Floats>(reinterpret_cast<Ints>(values) & INT32_MAX); }

// False for NaN.
inline Ints is_number(Floats values) { return values == values; }  // NOLINT(misc-redundant-expression)

inline Floats gather(const float* table, Ints index) {
#if defined(__AVX512F__)
  return _mm512_mask_i32gather_ps(Floats{}, 0xffff, reinterpret_cast<__m512i>(index), table, 4);
#elif defined(__AVX2__)
  return _mm256_i32gather_ps(table, reinterpret_cast<__m256i>(index), 4);
#else
  return Floats{table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
#endif
}

// Stores the chosen lanes side by side and counts them. There must be room for a whole register.
inline int store_where(int32_t* to, Ints values, Ints mask) {
#if defined(__AVX512F__)
  const __mmask16 chosen = _mm512_movepi32_mask(reinterpret_cast<__m512i>(mask));
  _mm512_storeu_si512(to, _mm512_maskz_compress_epi32(chosen, reinterpret_cast<__m512i>(values)));
  return __builtin_popcount(chosen);
#else
  int count = 0;
  for (int lane = 0; lane < kLanes; ++lane) {
    to[count] = values[lane];
    count -= mask[lane];
  }
  return count;
#endif
}

// Of the lanes of a register, by halves.
template <typename Register>
auto sum(Register values) {
  if constexpr (sizeof values == 64) {
    return sum(__builtin_shufflevector(values, values, 0, 1, 2, 3, 4, 5, 6, 7) +
               __builtin_shufflevector(values, values, 8, 9, 10, 11, 12, 13, 14, 15));
  } else if constexpr (sizeof values == 32) {
    return sum(__builtin_shufflevector(values, values, 0, 1, 2, 3) +
               __builtin_shufflevector(values, values, 4, 5, 6, 7));
  } else {
    values += __builtin_shufflevector(values, values, 2, 3, 0, 1);
    values += __builtin_shufflevector(values, values, 1, 0, 3, 2);
    return +values[0];
  }
}

}  // namespace earcore::simd
