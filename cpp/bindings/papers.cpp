#include <pybind11/stl.h>

#include <algorithm>

#include "bindings/arrays.hpp"
#include "bindings/module.hpp"
#include "earcore/papers/components.hpp"
#include "earcore/papers/edges.hpp"
#include "earcore/papers/height_map.hpp"
#include "earcore/papers/profile.hpp"
#include "earcore/papers/range_image.hpp"
#include "earcore/papers/region_growing.hpp"

namespace earcore::bindings {
namespace {

using namespace papers;
using Floats = const Array<float>&;
using Bytes = const Array<uint8_t>&;

// A struct of floats is a row of a NumPy array.
template <typename Row>
constexpr py::ssize_t kFields = sizeof(Row) / sizeof(float);

template <typename Row>
py::array_t<float> to_rows(std::vector<Row>&& rows) {
  const auto count = std::ssize(rows);
  return to_array<float>(std::move(rows), {count, kFields<Row>});
}

Transform as_transform(Floats matrix) {
  require(matrix.ndim() == 2 && matrix.shape(0) == 4 && matrix.shape(1) == 4, "expected a 4 x 4 transform");
  Transform transform{};
  for (int row = 0; row < 3; ++row) std::copy_n(matrix.data(row), 4, transform[row].begin());
  return transform;
}

void bind_images(py::module_& module) {
  module.def("measure_foreground", [](Floats points, float thickness_mm) {
    const auto found = measure_foreground(as_points(points), thickness_mm);
    return std::pair{found.near_mm, found.pixel_mm};
  });
  module.def("bin_depth", [](Floats points, float cell_pixels, float far_mm) {
    return to_array(without_gil([&] { return bin_depth(as_points(points), cell_pixels, far_mm); }));
  });
  module.def("smooth", [](Floats image, float sigma, float min_support) {
    return to_array(without_gil([&] { return smooth(as_image(image), sigma, min_support); }));
  });
  module.def("roughness",
             [](Floats depth) { return to_array(without_gil([&] { return roughness(as_image(depth)); })); });
  module.def("canny", [](Floats depth, float low, float high) {
    return to_array(without_gil([&] { return canny(as_image(depth), low, high); }));
  });
  module.def("step_edges", [](Floats depth, int radius) {
    return to_array(without_gil([&] { return step_edges(as_image(depth), radius); }));
  });
}

void bind_regions(py::module_& module) {
  module.def("nose_tip", [](Floats depth, float face_width, float nose_range) {
    return nose_tip(as_image(depth), face_width, nose_range);
  });
  module.def("sector", [](Floats depth, std::array<int, 2> nose, float half_angle, float nearest, float farthest) {
    return to_array(sector(as_image(depth), nose, half_angle, nearest, farthest));
  });
  module.def("dilate", [](Bytes mask, uint8_t radius) {
    return to_array(without_gil([&] { return dilate(as_image(mask), radius); }));
  });
  module.def("label", [](Bytes mask) {
    auto found = without_gil([&] { return label(as_image(mask)); });
    return py::make_tuple(to_array(std::move(found.labels)), to_rows(std::move(found.components)));
  });
  module.def("grow_regions", [](Bytes bins, Floats components, Floats model, int step, int reach,
                                std::array<int, 2> smallest, std::array<int, 2> largest) {
    require(components.ndim() == 2 && components.shape(1) == kFields<Component>, "expected components from label()");
    const std::span seeds(reinterpret_cast<const Component*>(components.data()), components.shape(0));
    return to_rows(without_gil(
        [&] { return grow_regions(as_image(bins), seeds, as_span(model), {step, reach, smallest, largest}); }));
  });
}

void bind_surfaces(py::module_& module) {
  module.def("height_map", [](Floats points, Floats T_map_points, int width, int height, float pitch_mm, float reach_mm,
                              float thickness_mm) {
    return to_array(without_gil([&] {
      return height_map(as_points(points).flat(), as_transform(T_map_points), width, height, pitch_mm, reach_mm,
                        thickness_mm);
    }));
  });
  module.def("register_points",
             [](Floats points, const std::vector<Array<float>>& maps, float pitch_mm, Floats start, Floats scales_mm) {
               return to_rows(without_gil([&] {
                 std::vector<Registration> results;
                 results.reserve(maps.size());
                 for (const auto& map : maps) {
                   results.push_back(register_points(as_points(points).flat(), as_image(map), pitch_mm,
                                                     as_transform(start), as_span(scales_mm)));
                 }
                 return results;
               }));
             });
}

}  // namespace

void bind_papers(py::module_ module) {
  bind_images(module);
  bind_regions(module);
  bind_surfaces(module);
}

}  // namespace earcore::bindings
