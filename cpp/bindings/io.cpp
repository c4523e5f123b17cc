#include "bindings/arrays.hpp"
#include "bindings/module.hpp"
#include "earcore/io/unproject.hpp"

namespace earcore::bindings {
namespace {

template <typename Depth>
py::array_t<float> unproject(const Array<Depth>& depth, float fx, float fy, float cx, float cy, float mm_per_unit) {
  const auto image = as_image(depth);
  py::array_t<float> points({image.height, image.width, 3});
  auto* to = reinterpret_cast<Point*>(points.mutable_data());
  without_gil([&] { io::unproject(image, {fx, fy, cx, cy}, mm_per_unit, to); });
  return points;
}

}  // namespace

void bind_io(pybind11::module_ module) {
  module.def("unproject_counts", &unproject<uint16_t>);
  module.def("unproject", &unproject<float>);
}

}  // namespace earcore::bindings
