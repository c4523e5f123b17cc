#include "earcore/base/level.hpp"

namespace earcore {

const char* simd_level() { return EARCORE_LEVEL; }

}  // namespace earcore
