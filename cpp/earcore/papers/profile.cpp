#include "earcore/papers/profile.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "earcore/base/error.hpp"

namespace earcore::papers {

std::array<int, 2> nose_tip(Depth depth, float face_width, float nose_range) {
  std::vector<std::array<int, 2>> outline;
  double total_x = 0;
  for (int y = 0; y < depth.height; ++y) {
    const float* row = depth.row(y);
    const auto x = std::find_if(row, row + depth.width, [](float value) { return !std::isnan(value); }) - row;
    if (x < depth.width) total_x += outline.emplace_back(std::array{static_cast<int>(x), y})[0];
  }
  require(!outline.empty(), "the scan holds no surface");
  const double mean_x = total_x / static_cast<double>(outline.size());
  double total_y = 0;
  double rows = 0;
  for (const auto [x, y] : outline) {
    if (x > mean_x || x < mean_x - face_width) continue;
    total_y += y;
    ++rows;
  }
  const double mean_y = rows > 0 ? total_y / rows : 0.5 * depth.height;
  return std::ranges::min(outline, {}, [&](std::array<int, 2> pixel) {
    return std::pair{std::max(std::abs(pixel[1] - mean_y) - nose_range, 0.0), pixel[0]};
  });
}

Image<uint8_t> sector(Depth depth, std::array<int, 2> nose, float half_angle, float nearest, float farthest) {
  require(depth.contains(nose[0], nose[1]), "the nose tip is outside the image");
  const float nose_z = depth(nose[0], nose[1]);
  const float slope = std::tan(half_angle);
  const int width = depth.width;
  const int nose_x = nose[0];
  Image<uint8_t> inside(width, depth.height);
  for (int y = 0; y < depth.height; ++y) {
    const float down = std::abs(static_cast<float>(y - nose[1]));
    const float* row = depth.row(y);
    uint8_t* out = inside.row(y);
    for (int x = nose_x; x < width; ++x) {
      const auto across = static_cast<float>(x - nose_x);
      const float behind = std::isnan(row[x]) ? 0.0F : row[x] - nose_z;
      const float square = across * across + down * down + behind * behind;
      out[x] = down <= across * slope && square >= nearest * nearest && square <= farthest * farthest ? 1 : 0;
    }
  }
  return inside;
}

}  // namespace earcore::papers
