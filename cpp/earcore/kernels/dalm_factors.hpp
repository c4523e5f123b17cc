// The part of DALM that depends on the dictionary alone, computed in double precision.
#pragma once

#include "earcore/base/image.hpp"

namespace earcore::kernels {

// (AAᵀ + I)⁻¹.
Image<float> regularised_inverse(ImageView<const float> dictionary);

// Ax = b as an equivalent system whose rows are orthonormal, or zero past A's rank: dictionary x = transform b.
struct Whitened {
  Image<float> dictionary, transform;
};

Whitened whiten(ImageView<const float> dictionary);

}  // namespace earcore::kernels
