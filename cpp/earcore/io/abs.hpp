#pragma once

#include <span>
#include <string_view>

#include "earcore/base/point.hpp"

namespace earcore::io {

// Reads what follows an .abs file's header: every flag, then every X, Y and Z. The axes stay the file's.
void parse_abs(std::string_view body, std::span<Point> points);

}  // namespace earcore::io
