#include <pybind11/stl.h>

#include <algorithm>
#include <optional>
#include <string_view>
#include <tuple>

#include "bindings/arrays.hpp"
#include "bindings/module.hpp"
#include "earcore/io/abs.hpp"
#include "earcore/io/place.hpp"
#include "earcore/io/png.hpp"
#include "earcore/io/records.hpp"
#include "earcore/io/unpack.hpp"

namespace earcore::bindings {
namespace {

std::string_view from_offset(std::string_view data, size_t offset) {
  return data.substr(std::min(offset, data.size()));
}

Point* points_of(py::array_t<float>& array) { return reinterpret_cast<Point*>(array.mutable_data()); }

template <typename T>
py::array_t<T> to_flat_array(std::vector<T>&& values) {
  const auto size = static_cast<py::ssize_t>(values.size());
  return to_array<T>(std::move(values), {size});
}

template <typename Depth>
py::array_t<float> unproject(const Array<Depth>& depth, float fx, float fy, float cx, float cy, float mm_per_unit) {
  const auto image = as_image(depth);
  py::array_t<float> points({image.height, image.width, 3});
  Point* to = points_of(points);
  without_gil([&] { io::unproject(image, {fx, fy, cx, cy}, mm_per_unit, to); });
  return points;
}

template <typename T>
py::array_t<float> place(const Array<T>& xyz, const std::array<double, 9>& matrix, const std::array<double, 3>& origin,
                         const io::Blanks& blanks) {
  require(xyz.ndim() > 0 && xyz.shape(xyz.ndim() - 1) == 3, "expected three coordinates a point");
  py::array_t<float> points(std::vector<py::ssize_t>(xyz.shape(), xyz.shape() + xyz.ndim()));
  const auto from = as_span(xyz);
  Point* to = points_of(points);
  without_gil([&] { io::place(from, {matrix, origin}, blanks, to); });
  return points;
}

py::array_t<uint16_t> decode_depth_png(std::string_view file, size_t max_pixels) {
  return to_array(without_gil([&] { return io::decode_depth_png(file, max_pixels); }));
}

py::array_t<float> parse_abs(std::string_view file, size_t offset, int rows, int columns,
                             std::optional<size_t> gunzip_limit) {
  py::array_t<float> points({rows, columns, 3});
  const std::span to(points_of(points), static_cast<size_t>(rows) * columns);
  without_gil([&] {
    const auto unpacked = gunzip_limit ? std::optional(io::gunzip(file, *gunzip_limit)) : std::nullopt;
    io::parse_abs(from_offset(unpacked ? unpacked->text() : file, offset), to);
  });
  return points;
}

py::array_t<uint8_t> unpack_lzf(std::string_view file, size_t offset, size_t packed_size, size_t size) {
  const auto unpacked =
      without_gil([&] { return io::unpack_lzf(from_offset(file, offset).substr(0, packed_size), size); });
  return py::array_t<uint8_t>(static_cast<py::ssize_t>(size), unpacked.bytes().data());
}

py::tuple read_records(std::string_view file, size_t offset, std::string_view encoding,
                       const std::vector<std::tuple<char, char, bool>>& described, size_t count,
                       size_t max_list_items) {
  std::vector<io::Field> fields;
  fields.reserve(described.size());
  for (const auto& [type, length_type, wanted] : described) fields.push_back({type, length_type, wanted});
  const auto binary = encoding == ">" ? io::Encoding::kBigEndian : io::Encoding::kLittleEndian;
  auto records = without_gil([&] {
    return io::read_records(from_offset(file, offset), encoding == "text" ? io::Encoding::kText : binary, fields, count,
                            max_list_items);
  });
  return py::make_tuple(to_flat_array(std::move(records.values)), to_flat_array(std::move(records.list_lengths)),
                        to_flat_array(std::move(records.list_items)), offset + records.bytes_read);
}

}  // namespace

void bind_io(pybind11::module_ module) {
  module.def("unproject_counts", &unproject<uint16_t>);
  module.def("unproject", &unproject<float>);
  module.def("place_floats", &place<float>);
  module.def("place_doubles", &place<double>);
  module.def("decode_depth_png", &decode_depth_png);
  module.def("parse_abs", &parse_abs);
  module.def("unpack_lzf", &unpack_lzf);
  module.def("read_records", &read_records);
}

}  // namespace earcore::bindings
