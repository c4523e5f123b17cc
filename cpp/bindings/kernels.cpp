#include "bindings/module.hpp"

namespace earcore::bindings {

void bind_kernels(pybind11::module_ /*module*/) {}

}  // namespace earcore::bindings
