#include "bindings/module.hpp"

#include <exception>

#include "earcore/base/error.hpp"
#include "earcore/base/level.hpp"

namespace py = pybind11;

namespace earcore::bindings {

void bind_all(py::module_& module) {
  py::register_local_exception_translator([](std::exception_ptr thrown) {  // NOLINT(performance-*): pybind11's type
    try {
      if (thrown) std::rethrow_exception(thrown);
    } catch (const InvalidInput& error) {
      py::set_error(py::module_::import("earcore.errors").attr("InvalidInput"), error.what());
    }
  });
  module.attr("level") = simd_level();
  bind_io(module.def_submodule("io"));
  bind_kernels(module.def_submodule("kernels"));
  bind_papers(module.def_submodule("papers"));
  bind_surface(module.def_submodule("surface"));
}

}  // namespace earcore::bindings
