// NumPy arrays as the core's views, and the core's results as NumPy arrays.
#pragma once

#include <pybind11/numpy.h>

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "earcore/base/error.hpp"
#include "earcore/base/image.hpp"
#include "earcore/base/point.hpp"

namespace earcore::bindings {

namespace py = pybind11;

// Any other dtype, byte order or stride is converted on the way in.
template <typename T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

template <typename T>
std::span<const T> as_span(const Array<T>& array) {
  return {array.data(), static_cast<size_t>(array.size())};
}

template <typename T>
ImageView<const T> as_image(const Array<T>& array) {
  require(array.ndim() == 2, "expected an array of shape (H, W)");
  return {array.data(), static_cast<int>(array.shape(1)), static_cast<int>(array.shape(0))};
}

// An (H, W, 3) array, or an (N, 3) array as a single row.
inline PointGrid as_points(const Array<float>& array) {
  const auto axes = array.ndim();
  require((axes == 2 || axes == 3) && array.shape(axes - 1) == 3, "expected points of shape (H, W, 3) or (N, 3)");
  return {reinterpret_cast<const Point*>(array.data()), static_cast<int>(array.shape(axes - 2)),
          axes == 3 ? static_cast<int>(array.shape(0)) : 1};
}

// Hands the values to NumPy without a copy, as an array of Scalar.
template <typename Scalar, typename T, typename Allocator>
py::array_t<Scalar> to_array(std::vector<T, Allocator>&& values, std::vector<py::ssize_t> shape) {
  using Values = std::vector<T, Allocator>;
  auto owner = std::make_unique<Values>(std::move(values));
  const auto* data = reinterpret_cast<const Scalar*>(owner->data());
  const py::capsule base(owner.release(), [](void* held) { delete static_cast<Values*>(held); });
  return py::array_t<Scalar>(std::move(shape), data, base);
}

template <typename T>
py::array_t<T> to_array(Image<T>&& image) {
  return to_array<T>(std::move(image.pixels), {image.height, image.width});
}

template <typename Work>
auto without_gil(Work&& work) {
  const py::gil_scoped_release released;
  return std::forward<Work>(work)();
}

}  // namespace earcore::bindings
