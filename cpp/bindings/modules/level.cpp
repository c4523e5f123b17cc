#include <pybind11/pybind11.h>

#include "bindings/module.hpp"

PYBIND11_MODULE(EARCORE_MODULE, module) { earcore::bindings::bind_all(module); }
