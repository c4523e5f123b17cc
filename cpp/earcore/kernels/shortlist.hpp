// Exhaustive search by inner product over 8-bit descriptors.
#pragma once

#include <cstdint>

#include "earcore/base/image.hpp"

namespace earcore::kernels {

// A row for each probe, best first. Of equal scores the lower row comes first.
struct Shortlist {
  Image<int64_t> rows;
  Image<int32_t> scores;
};

// Descriptors and probes are rows of one length. Gives all the descriptors if there are fewer than `count`.
Shortlist shortlist(ImageView<const int8_t> descriptors, ImageView<const int8_t> probes, int count, int threads);

}  // namespace earcore::kernels
