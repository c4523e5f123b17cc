#pragma once

#include <pybind11/pybind11.h>

namespace earcore::bindings {

void bind_all(pybind11::module_& module);

void bind_io(pybind11::module_ module);
void bind_kernels(pybind11::module_ module);
void bind_papers(pybind11::module_ module);
void bind_surface(pybind11::module_ module);

}  // namespace earcore::bindings
