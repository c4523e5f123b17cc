#include "earcore/papers/range_image.hpp"

#include <algorithm>
#include <cmath>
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

// Four registers at a time, so that the sums do not wait on each other.
constexpr int kBlock = 4 * simd::kLanes;

void convolve(const float* from, ptrdiff_t stride, const std::vector<float>& taps, int count, float* to) {
  for (int x = 0; x < count; x += kBlock) {
    simd::Floats sums[4] = {};
    const float* source = from + x;
    for (const float tap : taps) {
      for (ptrdiff_t part = 0; part < 4; ++part) sums[part] += tap * simd::load(source + part * simd::kLanes);
      source += stride;
    }
    for (ptrdiff_t part = 0; part < 4; ++part) simd::store(to + x + part * simd::kLanes, sums[part]);
  }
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

Image<float> smooth(Depth image, float sigma, float min_support) {
  require(sigma > 0 && sigma < 1000, "sigma is out of range");
  const auto taps = gaussian_taps(sigma);
  const int radius = static_cast<int>(taps.size() / 2);
  const int width = (image.width + kBlock - 1) / kBlock * kBlock;
  Image<float> sums(width, image.height + 2 * radius);
  Image<float> weights(width, image.height + 2 * radius);
  std::vector<float> values(width + 2 * radius);
  std::vector<float> valid(width + 2 * radius);
  for (int y = 0; y < image.height; ++y) {
    const float* row = image.row(y);
    for (int x = 0; x < image.width; ++x) {
      values[x + radius] = std::isnan(row[x]) ? 0.0F : row[x];
      valid[x + radius] = std::isnan(row[x]) ? 0.0F : 1.0F;
    }
    convolve(values.data(), 1, taps, width, sums.row(y + radius));
    convolve(valid.data(), 1, taps, width, weights.row(y + radius));
  }
  Image<float> result(image.width, image.height);
  for (int y = 0; y < image.height; ++y) {
    convolve(sums.row(y), width, taps, width, values.data());
    convolve(weights.row(y), width, taps, width, valid.data());
    float* row = result.row(y);
    for (int x = 0; x < image.width; ++x) row[x] = valid[x] > min_support ? values[x] / valid[x] : kMissing;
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
