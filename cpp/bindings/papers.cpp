#include "bindings/module.hpp"

namespace earcore::bindings {

void bind_papers(pybind11::module_ /*module*/) {}

}  // namespace earcore::bindings
