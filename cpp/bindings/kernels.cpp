#include "bindings/arrays.hpp"
#include "bindings/module.hpp"
#include "earcore/kernels/dalm.hpp"
#include "earcore/kernels/icp2d.hpp"
#include "earcore/kernels/local_pca.hpp"
#include "earcore/kernels/pit.hpp"
#include "earcore/kernels/shape_index.hpp"
#include "earcore/kernels/shortlist.hpp"

namespace earcore::bindings {
namespace {

template <typename Scalar, typename T>
py::array_t<Scalar> to_flat_array(std::vector<T>&& values) {
  const auto count = std::ssize(values);
  return to_array<Scalar>(std::move(values), {count});
}

py::array_t<int32_t> to_pixels(std::vector<kernels::Pixel>&& pixels) {
  const auto count = std::ssize(pixels);
  return to_array<int32_t>(std::move(pixels), {count, 2});
}

std::span<const kernels::Point2> as_points2(const Array<double>& array) {
  require(array.ndim() == 2 && array.shape(1) == 2, "expected points of shape (N, 2)");
  return {reinterpret_cast<const kernels::Point2*>(array.data()), static_cast<size_t>(array.shape(0))};
}

}  // namespace

void bind_kernels(py::module_ module) {
  module.def("pit_pattern", [](int radius, int samples) { return to_pixels(kernels::pit_pattern(radius, samples)); });

  module.def("pit_candidates", [](const Array<float>& depth, int radius, int samples) {
    const auto image = as_image(depth);
    return to_pixels(without_gil([&] { return kernels::pit_candidates(image, radius, samples); }));
  });

  module.def("icp2d", [](const Array<double>& source, const Array<double>& target, int max_iterations, double tolerance,
                         double max_distance) {
    const auto from = as_points2(source), to = as_points2(target);
    const auto result =
        without_gil([&] { return kernels::icp2d(from, to, {max_iterations, tolerance, max_distance}); });
    const auto& [cos, sin, shift] = result.target_from_source;
    return py::make_tuple(to_array<double>(std::vector{cos, -sin, sin, cos}, {2, 2}),
                          to_flat_array<double>(std::vector{shift.x, shift.y}), result.rmse, result.iterations,
                          result.converged, result.pairs);
  });

  module.def("local_pca", [](const Array<float>& points, float radius, int threads) {
    const auto grid = as_points(points);
    return to_array<float>(without_gil([&] { return kernels::local_pca(grid.flat(), radius, threads); }),
                           {points.shape(), points.shape() + points.ndim() - 1});
  });

  module.def("shape_index", [](const Array<float>& points, int window, int threads) {
    require(points.ndim() == 3, "expected points of shape (H, W, 3)");
    const auto grid = as_points(points);
    return to_array(without_gil([&] { return kernels::shape_index(grid, window, threads); }));
  });

  py::class_<kernels::Dalm>(module, "Dalm", py::module_local())
      .def(py::init([](const Array<float>& dictionary, bool error_term) {
        const auto matrix = as_image(dictionary);
        return without_gil([&] { return kernels::Dalm(matrix, error_term); });
      }))
      .def("solve", [](const kernels::Dalm& solver, const Array<float>& probes, int max_iterations, float tolerance,
                       int threads) {
        const auto rows = as_image(probes);
        auto result = without_gil([&] { return solver.solve(rows, {max_iterations, tolerance}, threads); });
        return py::make_tuple(to_array(std::move(result.x)), to_array(std::move(result.error)),
                              to_flat_array<int32_t>(std::move(result.iterations)),
                              to_flat_array<bool>(std::move(result.converged)));
      });

  module.def("shortlist", [](const Array<int8_t>& descriptors, const Array<int8_t>& probes, int count, int threads) {
    const auto rows = as_image(descriptors), queries = as_image(probes);
    auto result = without_gil([&] { return kernels::shortlist(rows, queries, count, threads); });
    return py::make_tuple(to_array(std::move(result.rows)), to_array(std::move(result.scores)));
  });
}

}  // namespace earcore::bindings
