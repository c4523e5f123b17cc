// ℓ1 minimisation by the dual augmented Lagrangian method (Yang et al.), for Ding, Zhang and Li's equations 5 and 7.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "earcore/base/image.hpp"

namespace earcore::kernels {

struct DalmOptions {
  int max_iterations;
  float tolerance;  // Converged once the primal and dual steps are below this share of the solution's length.
};

// A row or an entry for each probe.
struct DalmResult {
  Image<float> x;
  Image<float> error;  // Zero without the error term.
  std::vector<int32_t> iterations;
  std::vector<uint8_t> converged;
};

// Minimises ‖x‖₁ + ‖e‖₁ subject to Ax + e = b. Without the error term it minimises ‖x‖₁ subject to Ax = b, or over
// the least-squares solutions if there is no exact one. Safe to share between threads.
class Dalm {
 public:
  // A has an atom in each column.
  Dalm(ImageView<const float> dictionary, bool error_term);

  // A probe in each row. Its result does not depend on the other probes.
  DalmResult solve(ImageView<const float> probes, const DalmOptions& options, int threads) const;

  struct System;

 private:
  std::shared_ptr<const System> system_;
};

}  // namespace earcore::kernels
