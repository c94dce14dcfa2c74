#include "linalg/log_determinant.hpp"

namespace gaussib::linalg {

double log1p_determinant(View s) {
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
