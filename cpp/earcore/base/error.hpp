#pragma once

#include <stdexcept>

namespace earcore {

// A fault in the caller's data or options.
class InvalidInput : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

inline void require(bool holds, const char* message) {
  if (!holds) throw InvalidInput(message);
}

}  // namespace earcore
