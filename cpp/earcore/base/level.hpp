#pragma once

namespace earcore {

// "baseline", "avx2" or "avx512": what this build of the core was compiled for.
const char* simd_level();

}  // namespace earcore
