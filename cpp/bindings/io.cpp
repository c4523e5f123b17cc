#include "bindings/module.hpp"

namespace earcore::bindings {

void bind_io(pybind11::module_ /*module*/) {}

}  // namespace earcore::bindings
