// Says which SIMD levels this CPU can run, before any of them is loaded.
#include <Python.h>

#include <array>

namespace {

const char* best_level() {
#if defined(__x86_64__)
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi") &&
                    __builtin_cpu_supports("bmi2");
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512vnni");
  if (avx2) return avx512 ? "avx512" : "avx2";
#endif
  return "baseline";
}

PyObject* py_best_level(PyObject* /*module*/, PyObject* /*arguments*/) { return PyUnicode_FromString(best_level()); }

std::array<PyMethodDef, 2> methods{{{"best_level", py_best_level, METH_NOARGS, nullptr}, {}}};
PyModuleDef definition{PyModuleDef_HEAD_INIT, "_cpu", nullptr, 0, methods.data(), nullptr, nullptr, nullptr, nullptr};

}  // namespace

PyMODINIT_FUNC PyInit__cpu() { return PyModuleDef_Init(&definition); }
