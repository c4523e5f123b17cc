#include <pybind11/stl.h>

#include <array>

#include "bindings/arrays.hpp"
#include "bindings/module.hpp"
#include "earcore/network/network.hpp"
#include "earcore/surface/cells.hpp"
#include "earcore/surface/cloud.hpp"
#include "earcore/surface/mesh.hpp"
#include "earcore/surface/registration.hpp"
#include "earcore/surface/relief.hpp"
#include "earcore/surface/render.hpp"
#include "earcore/surface/survey.hpp"

namespace earcore::bindings {
namespace {

py::array_t<float> tensor_array(Tensor&& tensor) {
  return to_array<float>(std::move(tensor.values), {tensor.height, tensor.width, tensor.channels});
}

// Structs of floats, one a row.
template <typename Row>
py::array_t<float> rows_array(std::vector<Row>&& rows) {
  const auto count = static_cast<py::ssize_t>(rows.size());
  return to_array<float>(std::move(rows), {count, sizeof(Row) / sizeof(float)});
}

Tensor as_tensor(const Array<float>& array) {
  require(array.ndim() == 3, "expected an array of shape (H, W, channels)");
  Tensor tensor(static_cast<int>(array.shape(0)), static_cast<int>(array.shape(1)), static_cast<int>(array.shape(2)));
  std::copy_n(array.data(), array.size(), tensor.values.data());
  return tensor;
}

// A slice of an array of points, read in place.
PointWindow as_window(const py::array_t<float>& array) {
  constexpr auto kSize = static_cast<py::ssize_t>(sizeof(Point));
  const auto axes = array.ndim();
  require((axes == 2 || axes == 3) && array.shape(axes - 1) == 3, "expected points of shape (H, W, 3) or (N, 3)");
  require(array.size() == 0 || (array.strides(axes - 1) == sizeof(float) && array.strides(0) % kSize == 0 &&
                                array.strides(axes - 2) % kSize == 0),
          "expected a slice of a C-contiguous array of points");
  return {reinterpret_cast<const Point*>(array.data()), static_cast<int>(array.shape(axes - 2)),
          axes == 3 ? static_cast<int>(array.shape(0)) : 1, array.strides(axes - 2) / kSize, array.strides(0) / kSize};
}

Transform as_transform(const Array<float>& matrix) {
  require(matrix.size() == 16, "expected a 4 x 4 transform");
  const float* m = matrix.data();
  return {{{{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}}}, {m[3], m[7], m[11]}};
}

void add_layer(Network& network, const Array<float>& weights, const Array<float>& bias, int stride, int padding,
               bool residual, bool relu) {
  require(weights.ndim() == 4, "expected weights of shape (height, width, inputs, outputs)");
  const auto size = [&](int axis) { return static_cast<int>(weights.shape(axis)); };
  network.add_layer({size(0), size(1), size(2), size(3), stride, padding, residual, relu}, as_span(weights),
                    as_span(bias));
}

py::tuple as_tuple(Point point) { return py::make_tuple(point.x, point.y, point.z); }

py::tuple as_tuple(const Sample& sample) {
  return py::make_tuple(sample.point.x, sample.point.y, sample.point.z, sample.column, sample.row, sample.spacing_mm);
}

// Its queries keep the GIL: each takes less time than handing it to another thread and back.
void bind_survey(py::module_& module) {
  py::class_<Survey>(module, "Survey", py::module_local())
      .def(py::init([](const Array<float>& points, int stride, float coarsest_mm) {
        const PointGrid grid = as_points(points);
        return without_gil([&] { return Survey(grid, stride, coarsest_mm); });
      }))
      .def("__len__", &Survey::size)
      .def("joined_share", &Survey::joined_share)
      .def("layers",
           [](const Survey& survey, float gap_mm) {
             py::list layers;
             for (const auto& [low, high, spacing_mm, count] : survey.layers(gap_mm))
               layers.append(py::make_tuple(as_tuple(low), as_tuple(high), spacing_mm, count));
             return layers;
           })
      .def("around",
           [](const Survey& survey, std::array<float, 3> centre, size_t count) {
             const auto [middle, columns, rows] = survey.around({centre[0], centre[1], centre[2]}, count);
             return py::make_tuple(as_tuple(middle), as_tuple(columns), as_tuple(rows));
           })
      .def("nearest_to_pixel", [](const Survey& survey, float column, float row) {
        return as_tuple(survey.nearest_to_pixel(column, row));
      });
}

}  // namespace

void bind_surface(py::module_ module) {
  bind_survey(module);
  py::class_<Network>(module, "Network", py::module_local())
      .def(py::init())
      .def("add_layer", add_layer)
      .def("run",
           [](const Network& network, const Array<float>& input) {
             const Tensor tensor = as_tensor(input);
             return tensor_array(without_gil([&] { return network.run(tensor); }));
           })
      .def("run_on_relief",
           [](const Network& network, const Array<float>& depth, float pitch_mm, float depth_gain) {
             const auto image = as_image(depth);
             return tensor_array(without_gil([&] { return network.run(relief(image, pitch_mm, depth_gain)); }));
           })
      .def("run_on_pair", [](const Network& network, const Array<uint16_t>& source, const Array<uint16_t>& target) {
        const Cells from = as_image(source), to = as_image(target);
        return tensor_array(without_gil([&] { return network.run(register_surfaces(from, to).differences); }));
      });

  module.def("relief", [](const Array<float>& depth, float pitch_mm, float depth_gain) {
    return tensor_array(relief(as_image(depth), pitch_mm, depth_gain));
  });
  module.def("pack_cells", [](const Array<float>& depth_mm, const Array<float>& trust) {
    return to_array(pack_cells(as_image(depth_mm), as_image(trust)));
  });
  module.def("differences", [](const Array<uint16_t>& source, const Array<uint16_t>& target) {
    return tensor_array(register_surfaces(as_image(source), as_image(target)).differences);
  });
  module.def("render", [](const py::array_t<float>& points, float spacing_mm, const Array<float>& T_points_map,
                          int height, int width, float pitch_mm, float reach_mm) {
    const PointWindow window = as_window(points);
    const Transform transform = as_transform(T_points_map);
    return to_array(
        without_gil([&] { return render(window, spacing_mm, transform, {height, width, pitch_mm, reach_mm}); }));
  });
  module.def("sample_mesh", [](const Array<float>& vertices, const Array<int32_t>& triangles,
                               std::array<float, 3> centre, float radius_mm, float spacing_mm) {
    const auto corners = as_points(vertices).flat();
    const std::span faces(reinterpret_cast<const Triangle*>(triangles.data()), triangles.size() / 3);
    return rows_array(without_gil(
        [&] { return sample_mesh(corners, faces, {centre[0], centre[1], centre[2]}, radius_mm, spacing_mm); }));
  });
  module.def(
      "thin_cloud", [](const Array<float>& points, std::array<float, 3> centre, float radius_mm, float voxel_mm) {
        const auto cloud = as_points(points).flat();
        auto thinned =
            without_gil([&] { return thin_cloud(cloud, {centre[0], centre[1], centre[2]}, radius_mm, voxel_mm); });
        return std::pair(rows_array(std::move(thinned.points)), thinned.spacing_mm);
      });
}

}  // namespace earcore::bindings
