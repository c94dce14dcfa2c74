// The Cholesky factor of a semidefinite matrix, which reveals its rank whatever its scaling.
#pragma once

#include <algorithm>
#include <utility>

#include "linalg/backend.hpp"
#include "runtime/lanes.hpp"

namespace gaussib::linalg {

/// Factors the lower triangle of a as P a Pᵀ = L Lᵀ. Each pivot is the variable with the largest
/// share of its variance unexplained, until no share exceeds `tolerance`. Returns the rank r:
/// L is in the first r columns, and the rest hold what is left. `order` is permuted alongside.
Index pivoted_cholesky(View a, Index* order, double tolerance);

}  // namespace gaussib::linalg
