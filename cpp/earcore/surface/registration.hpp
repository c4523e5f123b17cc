// Projective point-to-plane ICP between two surfaces of one size with 1 mm cells, and what is left after it.
#pragma once

#include "earcore/network/tensor.hpp"
#include "earcore/surface/cells.hpp"
#include "earcore/surface/transform.hpp"

namespace earcore {

struct Registration {
  Transform T_target_source;
  // At each source cell: the gap along the normal, on a fine and on a coarse scale; the trust that both surfaces
  // share; the source's trust; the x and y of its normal; and how far the target's normal is from that.
  Tensor differences;
};

Registration register_surfaces(Cells source, Cells target);

}  // namespace earcore
