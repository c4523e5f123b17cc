#include "bindings/module.hpp"

namespace earcore::bindings {

void bind_surface(pybind11::module_ /*module*/) {}

}  // namespace earcore::bindings
