// A range image of a dome that faces the camera, and its shape index, which is 1.
#include <iostream>

#include "earcore/kernels/shape_index.hpp"

int main() {
  earcore::Image<earcore::Point> scan(41, 41);
  for (int v = 0; v < scan.height; ++v) {
    for (int u = 0; u < scan.width; ++u) {
      const auto x = static_cast<float>(u - 20), y = static_cast<float>(v - 20);
      scan(u, v) = {x, y, 500 + (x * x + y * y) / 100};
    }
  }
  const earcore::Image<float> indices = earcore::kernels::shape_index(scan.view(), /*window=*/7, /*threads=*/1);
  std::cout << "The shape index at the top is " << indices(20, 20) << '\n';
  return indices(20, 20) > 0.99F ? 0 : 1;
}
