// Log-determinants of the form that every information term takes.
#pragma once

#include <algorithm>
#include <cmath>

#include "linalg/backend.hpp"

namespace gaussib::linalg {

/// log det(I + s), accurate also when s is tiny. NaN unless I + s is positive definite.
/// The lower triangle of s is overwritten.
inline double log1p_determinant(View s) {
  const Index n = s.rows();
  Scratch excess(n, 1);  // each pivot less one
  excess = s.diagonal();
  if (n > 1) {
    s.diagonal().array() += 1;
    if (!cholesky(s)) return kNaN;
  }
  double total = 0;
  for (Index j = 0; j < n; ++j) {
    total += std::log1p(excess(j, 0));
    excess.bottomRows(n - j - 1) -= s.col(j).tail(n - j - 1).cwiseAbs2();
  }
  return total;
}

}  // namespace gaussib::linalg
