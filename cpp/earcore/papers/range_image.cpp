#include "earcore/papers/range_image.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <vector>

#include "earcore/base/error.hpp"
#include "earcore/base/simd.hpp"

namespace earcore::papers {
namespace {

float quantile(std::vector<float>& values, float share) {
  if (values.empty()) return kMissing;
  const auto nth = values.begin() + static_cast<ptrdiff_t>(share * static_cast<float>(values.size() - 1));
  std::nth_element(values.begin(), nth, values.end());
  return *nth;
}

// The pixels [first, last) of each cell along one axis. A cell smaller than a pixel takes the nearest.
std::vector<std::pair<int, int>> cell_spans(int pixels, float cell_pixels) {
  std::vector<std::pair<int, int>> spans(static_cast<size_t>(static_cast<float>(pixels) / cell_pixels));
  for (size_t cell = 0; cell < spans.size(); ++cell) {
    const float start = static_cast<float>(cell) * cell_pixels;
    const int first = std::min(static_cast<int>(start + 0.5F * std::min(cell_pixels, 1.0F)), pixels - 1);
    spans[cell] = {first, std::clamp(static_cast<int>(std::lround(start + cell_pixels)), first + 1, pixels)};
  }
  return spans;
}

std::vector<float> gaussian_taps(float sigma) {
  const int radius = static_cast<int>(std::ceil(2.5F * sigma));
  std::vector<float> taps;
  float total = 0;
  for (int offset = -radius; offset <= radius; ++offset) {
    total += taps.emplace_back(std::exp(-0.5F * static_cast<float>(offset * offset) / (sigma * sigma)));
  }
  for (float& tap : taps) tap /= total;
  return taps;
}

// The values and their weights go through the same taps, two registers of each at a time.
constexpr int kBlock = 2 * simd::kLanes;

struct Block {
  std::array<simd::Floats, 2> sums, weights;
};

// `at(tap)` gives the block that a tap multiplies. The taps are symmetric.
template <typename At>
Block convolve(std::span<const float> taps, At at) {
  const size_t middle = taps.size() / 2;
  Block total = at(middle);
  for (size_t half = 0; half < 2; ++half) {
    total.sums[half] *= taps[middle];
    total.weights[half] *= taps[middle];
  }
  for (size_t tap = 0; tap < middle; ++tap) {
    const Block &before = at(tap), &after = at(2 * middle - tap);
    for (size_t half = 0; half < 2; ++half) {
      total.sums[half] += taps[tap] * (before.sums[half] + after.sums[half]);
      total.weights[half] += taps[tap] * (before.weights[half] + after.weights[half]);
    }
  }
  return total;
}

}  // namespace

Foreground measure_foreground(PointGrid scan, float thickness_mm) {
  const int step = std::max(1, static_cast<int>(std::sqrt(static_cast<float>(scan.size())) / 48));
  std::vector<Point> samples;  // x holds the pixel size.
  std::vector<float> values;
  for (int y = 0; y < scan.height; y += step) {
    for (int x = 0; x + 1 < scan.width; x += step) {
      const Point gap = scan(x + 1, y) - scan(x, y);
      if (!gap.valid()) continue;
      samples.push_back({std::hypot(gap.x, gap.y), 0, scan(x, y).z});
      values.push_back(scan(x, y).z);
    }
  }
  const float near_mm = quantile(values, 0.02F);
  values.clear();
  for (const Point& sample : samples) {
    if (sample.z < near_mm + thickness_mm) values.push_back(sample.x);
  }
  return {near_mm, quantile(values, 0.5F)};
}

Image<float> bin_depth(PointGrid scan, float cell_pixels, float far_mm) {
  require(cell_pixels > 0.01F, "the cells are too small");
  const auto columns = cell_spans(scan.width, cell_pixels);
  const auto rows = cell_spans(scan.height, cell_pixels);
  Image<float> depth(static_cast<int>(columns.size()), static_cast<int>(rows.size()));
  std::vector<float> sums(scan.width);
  std::vector<float> counts(scan.width);
  for (int y = 0; y < depth.height; ++y) {
    std::ranges::fill(sums, 0.0F);
    std::ranges::fill(counts, 0.0F);
    for (int row = rows[y].first; row < rows[y].second; ++row) {
      const Point* points = scan.row(row);
      for (int x = 0; x < scan.width; ++x) {
        const float z = points[x].z;
        sums[x] += z < far_mm ? z : 0.0F;
        counts[x] += z < far_mm ? 1.0F : 0.0F;
      }
    }
    for (int x = 0; x < depth.width; ++x) {
      float sum = 0;
      float count = 0;
      for (int column = columns[x].first; column < columns[x].second; ++column) {
        sum += sums[column];
        count += counts[column];
      }
      depth(x, y) = count > 0 ? sum / count : kMissing;
    }
  }
  return depth;
}

// In strips one block wide, which stay in the first-level cache between the two passes.
Image<float> smooth(Depth image, float sigma, float min_support) {
  require(sigma > 0 && sigma < 1000, "sigma is out of range");
  const auto taps = gaussian_taps(sigma);
  const int radius = static_cast<int>(taps.size() / 2);
  Image<float> values(image.width + kBlock + 2 * radius, image.height);
  Image<float> valid(values.width, values.height);
  for (int y = 0; y < image.height; ++y) {
    const float* row = image.row(y);
    float* value = values.row(y) + radius;
    float* weight = valid.row(y) + radius;
    for (int x = 0; x < image.width; ++x) {
      value[x] = std::isnan(row[x]) ? 0.0F : row[x];
      weight[x] = std::isnan(row[x]) ? 0.0F : 1.0F;
    }
  }
  Image<float> result(image.width, image.height);
  std::vector<Block> strip(image.height + 2 * radius, Block{});
  for (int left = 0; left < image.width; left += kBlock) {
    for (int y = 0; y < image.height; ++y) {
      strip[y + radius] = convolve(taps, [value = &values(left, y), weight = &valid(left, y)](size_t tap) {
        return Block{{simd::load(value + tap), simd::load(value + tap + simd::kLanes)},
                     {simd::load(weight + tap), simd::load(weight + tap + simd::kLanes)}};
      });
    }
    for (int y = 0; y < image.height; ++y) {
      const Block block = convolve(taps, [rows = &strip[y]](size_t tap) -> const Block& { return rows[tap]; });
      std::array<simd::Floats, 2> means{};
      for (size_t half = 0; half < 2; ++half) {
        means[half] =
            block.weights[half] > min_support ? block.sums[half] / block.weights[half] : simd::splat(kMissing);
      }
      std::memcpy(&result(left, y), means.data(), sizeof(float) * std::min(kBlock, image.width - left));
    }
  }
  return result;
}

Image<float> roughness(Depth depth) {
  const auto prominence = [](float before, float centre, float after) {
    return std::max(std::min(centre - before, centre - after), std::min(before - centre, after - centre));
  };
  const ptrdiff_t width = depth.width;
  Image<float> result(depth.width, depth.height, kMissing);
  for (int y = 1; y + 1 < depth.height; ++y) {
    const float* row = depth.row(y);
    float* out = result.row(y);
    for (ptrdiff_t x = 1; x + 1 < width; ++x) {
      const float most =
          std::max(prominence(row[x - 1], row[x], row[x + 1]), prominence(row[x - width], row[x], row[x + width]));
      out[x] = std::isnan(row[x - 1] + row[x] + row[x + 1] + row[x - width] + row[x + width]) ? kMissing : most;
    }
  }
  return result;
}

}  // namespace earcore::papers
