#include "earcore/kernels/shortlist.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

#include "earcore/base/error.hpp"
#include "earcore/base/parallel.hpp"
#include "earcore/base/simd.hpp"

namespace earcore::kernels {
namespace {

using simd::Ints;
using simd::kLanes;
using Rows = ImageView<const int8_t>;

// add_products adds to each lane the inner product of the few values that the lane holds.
#if defined(__AVX512VNNI__)
// VNNI multiplies unsigned by signed bytes. The descriptors are shifted up, and each probe's sum starts lower.
using DescriptorValue = uint8_t;
using ProbeValue = int8_t;
constexpr int kShift = 128;
constexpr int kTileRows = 12;
Ints add_products(Ints sums, Ints descriptor, Ints probe) {
  return reinterpret_cast<Ints>(_mm512_dpbusd_epi32(
      reinterpret_cast<__m512i>(sums), reinterpret_cast<__m512i>(descriptor), reinterpret_cast<__m512i>(probe)));
}
#else
using DescriptorValue = int16_t;
using ProbeValue = int16_t;
constexpr int kShift = 0;
constexpr int kTileRows = 5;
Ints add_products(Ints sums, Ints descriptor, Ints probe) {
#if defined(__AVX2__)
  return sums + reinterpret_cast<Ints>(
                    _mm256_madd_epi16(reinterpret_cast<__m256i>(descriptor), reinterpret_cast<__m256i>(probe)));
#elif defined(__SSE2__)
  return sums + reinterpret_cast<Ints>(
                    _mm_madd_epi16(reinterpret_cast<__m128i>(descriptor), reinterpret_cast<__m128i>(probe)));
#else
  return sums + (descriptor << 16 >> 16) * (probe << 16 >> 16) + (descriptor >> 16) * (probe >> 16);
#endif
}
#endif

constexpr int kPerLane = sizeof(int32_t) / sizeof(ProbeValue);
constexpr int kPerRegister = kPerLane * kLanes;
constexpr int kTileRegisters = 2;
constexpr int kTileProbes = kTileRegisters * kLanes;
constexpr int kProbesPerPass = 128;
constexpr int kMaxLength = 32768;
constexpr int64_t kLeastProductsPerThread = 8'000'000;

template <typename T>
T read(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

Ints widen(const int8_t* descriptor) {
#if defined(__AVX512VNNI__)
  return read<Ints>(descriptor) ^ static_cast<int32_t>(0x80808080);
#elif defined(__AVX2__)
  return reinterpret_cast<Ints>(_mm256_cvtepi8_epi16(read<__m128i>(descriptor)));
#else
  using Bytes = int8_t __attribute__((vector_size(kPerRegister)));
  using Shorts = int16_t __attribute__((vector_size(2 * kPerRegister)));
  return reinterpret_cast<Ints>(__builtin_convertvector(read<Bytes>(descriptor), Shorts));
#endif
}

int32_t start_of_sum(const int8_t* probe, int length) { return -kShift * std::accumulate(probe, probe + length, 0); }

// The best rows so far. They gather unsorted, and are cut back when there are twice too many.
class Best {
 public:
  explicit Best(int count) : count_(count) {}

  // A later row must score more than this to be of interest.
  int32_t bar() const { return bar_; }

  void add(int32_t score, int row) {
    keys_.push_back(static_cast<int64_t>(score) * kRowRange + (kRowRange - 1 - row));
    if (keys_.size() < 2 * count_) return;
    const auto last = keys_.begin() + static_cast<ptrdiff_t>(count_) - 1;
    std::nth_element(keys_.begin(), last, keys_.end(), std::greater{});
    bar_ = score_of(*last);
    keys_.resize(count_);
  }

  void merge(const Best& other) { keys_.insert(keys_.end(), other.keys_.begin(), other.keys_.end()); }

  void write(int64_t* rows, int32_t* scores) {
    std::ranges::sort(keys_, std::greater{});
    for (size_t rank = 0; rank < count_; ++rank) {
      rows[rank] = kRowRange - 1 - (keys_[rank] & (kRowRange - 1));
      scores[rank] = score_of(keys_[rank]);
    }
  }

 private:
  static constexpr int64_t kRowRange = int64_t{1} << 32;
  static int32_t score_of(int64_t key) { return static_cast<int32_t>(key >> 32); }

  size_t count_;
  int32_t bar_ = INT32_MIN;
  std::vector<int64_t> keys_;
};

// One probe: the lanes run along a descriptor.
void scan_one(Rows descriptors, int begin, int end, const int8_t* probe, Best& best) {
  const int length = descriptors.width;
  const int whole = length / kPerRegister * kPerRegister;
  const std::vector<ProbeValue> values(probe, probe + whole);
  const int32_t start = start_of_sum(probe, whole);
  constexpr int kPrefetchBytes = 4096;
  for (int row = begin; row < end; ++row) {
    const int8_t* descriptor = descriptors.row(row);
    Ints sums{};
    for (int at = 0; at < whole; at += kPerRegister) {
      __builtin_prefetch(descriptor + at + kPrefetchBytes);
      sums = add_products(sums, widen(descriptor + at), read<Ints>(&values[at]));
    }
    const int32_t score =
        std::inner_product(descriptor + whole, descriptor + length, probe + whole, start + simd::sum(sums));
    if (score > best.bar()) best.add(score, row);
  }
}

// Many probes: a lane for each, so that no sum crosses lanes.
class ProbeTile {
 public:
  ProbeTile(Rows probes, int first, std::span<Best> best)
      : best_(best), steps_((probes.width + kPerLane - 1) / kPerLane) {
    bars_.fill(INT32_MAX - Ints{});
    for (int index = 0; index < static_cast<int>(best.size()); ++index) {
      const int8_t* probe = probes.row(first + index);
      std::vector<ProbeValue> values(probe, probe + probes.width);
      values.resize(steps_.size() * kPerLane);
      for (size_t step = 0; step < steps_.size(); ++step) {
        steps_[step][index / kLanes][index % kLanes] = read<int32_t>(&values[step * kPerLane]);
      }
      starts_[index / kLanes][index % kLanes] = start_of_sum(probe, probes.width);
      bars_[index / kLanes][index % kLanes] = best[index].bar();
    }
  }

  // `block` has kTileRows rows, of which `count` are in use.
  void scan(const Image<DescriptorValue>& block, int first_row, int count) {
    std::array<Registers, kTileRows> sums;
    sums.fill(starts_);
    for (size_t step = 0; step < steps_.size(); ++step) {
#pragma GCC unroll 16
      for (int row = 0; row < kTileRows; ++row) {
        const Ints values = read<int32_t>(block.row(row) + step * kPerLane) - Ints{};
        for (int part = 0; part < kTileRegisters; ++part)
          sums[row][part] = add_products(sums[row][part], values, steps_[step][part]);
      }
    }
#pragma GCC unroll 16
    for (int row = 0; row < kTileRows; ++row) {
      for (int part = 0; part < kTileRegisters; ++part) {
        if (simd::any(sums[row][part] > bars_[part]) && row < count) keep(sums[row][part], part, first_row + row);
      }
    }
  }

 private:
  using Registers = std::array<Ints, kTileRegisters>;

  [[gnu::noinline]] void keep(Ints scores, int part, int row) {
    std::array<int32_t, kLanes> lanes{};
    const int count = simd::store_where(lanes.data(), simd::lane_numbers(), scores > bars_[part]);
    for (const int lane : std::span(lanes.data(), count)) {
      Best& best = best_[part * kLanes + lane];
      best.add(scores[lane], row);
      bars_[part][lane] = best.bar();
    }
  }

  Registers starts_{}, bars_{};
  std::span<Best> best_;
  std::vector<Registers> steps_;
};

void scan_many(Rows descriptors, int begin, int end, Rows probes, std::span<Best> best) {
  std::vector<ProbeTile> tiles;
  for (int first = 0; first < probes.height; first += kTileProbes) {
    tiles.emplace_back(probes, first, best.subspan(first, std::min(kTileProbes, probes.height - first)));
  }
  Image<DescriptorValue> block((descriptors.width + kPerLane - 1) / kPerLane * kPerLane, kTileRows);
  for (int first = begin; first < end; first += kTileRows) {
    const int count = std::min(kTileRows, end - first);
    for (int row = 0; row < count; ++row) {
      const int8_t* descriptor = descriptors.row(first + row);
      std::transform(descriptor, descriptor + descriptors.width, block.row(row),
                     [](int8_t value) { return static_cast<DescriptorValue>(value + kShift); });
    }
    for (ProbeTile& tile : tiles) tile.scan(block, first, count);
  }
}

void scan(Rows descriptors, int begin, int end, Rows probes, std::span<Best> best) {
  constexpr int kLeastForTiles = 4;
  if (probes.height >= kLeastForTiles) return scan_many(descriptors, begin, end, probes, best);
  for (int probe = 0; probe < probes.height; ++probe) scan_one(descriptors, begin, end, probes.row(probe), best[probe]);
}

}  // namespace

Shortlist shortlist(Rows descriptors, Rows probes, int count, int threads) {
  require(descriptors.width == probes.width, "descriptors and probes must have the same length");
  require(descriptors.width >= 1 && descriptors.width <= kMaxLength, "descriptors must be from 1 to 32768 long");
  require(count >= 0, "count must not be negative");
  count = std::min(count, descriptors.height);
  Shortlist result{{count, probes.height}, {count, probes.height}};
  if (count == 0) return result;

  // Integer scores and a total order make the result the same however the rows are shared out.
  for (int first = 0; first < probes.height; first += kProbesPerPass) {
    const Rows pass{probes.row(first), probes.width, std::min(kProbesPerPass, probes.height - first)};
    const auto products = static_cast<int64_t>(descriptors.size()) * pass.height;
    const int64_t shares = std::max<int64_t>(1, std::min<int64_t>(threads, products / kLeastProductsPerThread));
    std::vector<std::vector<Best>> best(shares, std::vector<Best>(pass.height, Best(count)));
    parallel_for(shares, threads, [&](size_t share) {
      const auto border = [&](size_t index) { return static_cast<int>(descriptors.height * index / shares); };
      scan(descriptors, border(share), border(share + 1), pass, best[share]);
    });
    for (int probe = 0; probe < pass.height; ++probe) {
      for (int share = 1; share < shares; ++share) best[0][probe].merge(best[share][probe]);
      best[0][probe].write(result.rows.row(first + probe), result.scores.row(first + probe));
    }
  }
  return result;
}

}  // namespace earcore::kernels
