#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace earcore {

// Row-major pixels with no padding, owned elsewhere.
template <typename T>
struct ImageView {
  T* data = nullptr;
  int width = 0;
  int height = 0;

  size_t size() const { return static_cast<size_t>(width) * height; }
  bool contains(int x, int y) const { return x >= 0 && y >= 0 && x < width && y < height; }
  T* row(int y) const { return data + static_cast<ptrdiff_t>(y) * width; }
  T& operator()(int x, int y) const { return row(y)[x]; }
  std::span<T> flat() const { return {data, size()}; }
};

template <typename T>
struct Image {
  int width = 0;
  int height = 0;
  std::vector<T> pixels;

  Image() = default;
  Image(int width, int height, T fill = T{})
      : width(width), height(height), pixels(static_cast<size_t>(width) * height, fill) {}

  bool contains(int x, int y) const { return view().contains(x, y); }
  T* row(int y) { return pixels.data() + static_cast<ptrdiff_t>(y) * width; }
  const T* row(int y) const { return view().row(y); }
  T& operator()(int x, int y) { return row(y)[x]; }
  const T& operator()(int x, int y) const { return row(y)[x]; }
  ImageView<const T> view() const { return {pixels.data(), width, height}; }
};

}  // namespace earcore
