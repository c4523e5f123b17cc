// Says which SIMD levels this CPU can run, before any of them is loaded.
#include <Python.h>

#include <array>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace {

// Not __builtin_cpu_supports, which needs a run-time library that clang-cl does not link.
const char* best_level() {
#if defined(__x86_64__)
  const auto has = [](unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; };
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  if (!__get_cpuid(1, &eax, &ebx, &ecx, &edx) || !has(ecx, bit_OSXSAVE | bit_AVX | bit_FMA)) return "baseline";
  if (!__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx)) return "baseline";
  // The registers that the operating system saves.
  constexpr unsigned kYmmState = 0x06, kZmmState = 0xe6;
  unsigned saved = 0;
  __asm__ volatile("xgetbv" : "=a"(saved), "=d"(edx) : "c"(0));
  if (has(saved, kYmmState) && has(ebx, bit_AVX2 | bit_BMI | bit_BMI2)) {
    const bool avx512 = has(ebx, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL) && has(ecx, bit_AVX512VNNI);
    return avx512 && has(saved, kZmmState) ? "avx512" : "avx2";
  }
#endif
  return "baseline";
}

PyObject* py_best_level(PyObject* /*module*/, PyObject* /*arguments*/) { return PyUnicode_FromString(best_level()); }

std::array<PyMethodDef, 2> methods{{{"best_level", py_best_level, METH_NOARGS, nullptr}, {}}};
PyModuleDef definition{PyModuleDef_HEAD_INIT, "_cpu", nullptr, 0, methods.data(), nullptr, nullptr, nullptr, nullptr};

}  // namespace

// NOLINTNEXTLINE(bugprone-reserved-identifier): Python dictates the name.
PyMODINIT_FUNC PyInit__cpu() { return PyModuleDef_Init(&definition); }
