#pragma once

#include <cstdint>
#include <string_view>

#include "earcore/base/image.hpp"

namespace earcore::io {

// Decodes a 16-bit grey PNG, and verifies its checksums: a damaged pixel would pass for a measurement.
Image<uint16_t> decode_depth_png(std::string_view file, size_t max_pixels);

}  // namespace earcore::io
