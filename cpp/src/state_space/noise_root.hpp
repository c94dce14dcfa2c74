// The root of the noise that a stochastic differential equation gathers in one step. Over a short
// step, noise that enters along one direction leaves variances of order dt, dt³, ... in the others,
// and their covariance matrix has lost the small ones unless they lie along the axes.
#pragma once

#include <cmath>

#include "linalg/products.hpp"

namespace gaussib::detail {

/// R with R Rᵀ = ∫ exp(F t) B Bᵀ exp(F t)ᵀ dt over [0, step]. Over a fraction of the step, its
/// columns are the Legendre coefficients of exp(F t) B; doublings do the rest.
inline Matrix step_noise_root(const ConstView& drift, const ConstView& inlets, double step) {
  using linalg::times;
  constexpr int kTerms = 13;
  const Index n = drift.rows();
  const Index count = inlets.cols();
  int halvings = 0;
  while (std::ldexp(drift.norm(), -halvings) * step > 0.125) ++halvings;
  step = std::ldexp(step, -halvings);

  Matrix root = Matrix::Zero(n, kTerms * count);
  Matrix excess = Matrix::Zero(n, n);  // exp(F step) - I
  Matrix term = Matrix::Identity(n, n);
  for (int k = 0; k < kTerms; ++k) {
    const Matrix reached = times(term, inlets);
    double overlap = 1.0 / (k + 1);  // of tᵏ with the shifted Legendre polynomial j
    for (int j = 0; j <= k; ++j) {
      root.middleCols(j * count, count) += std::sqrt((2 * j + 1) * step) * overlap * reached;
      overlap *= static_cast<double>(k - j) / (k + j + 2);
    }
    term = times(drift, term) * (step / (k + 1));
    excess += term;
  }
  for (;; --halvings) {
    root = linalg::qr_triangle(root.transpose()).transpose().eval();
    if (halvings == 0) return root;
    Matrix both(n, 2 * root.cols());
    both << root, root + times(excess, root);
    root = both;
    excess = 2 * excess + times(excess, excess);
  }
}

}  // namespace gaussib::detail
