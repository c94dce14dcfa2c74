// Where any linear encoder with Gaussian noise lies on the information plane.
#pragma once

#include <algorithm>
#include <cmath>

#include "gaussib/bottleneck/point.hpp"
#include "gaussib/bottleneck/source.hpp"
#include "gaussib/linalg/log_determinant.hpp"
#include "gaussib/linalg/read_covariance.hpp"
#include "gaussib/support/memory.hpp"

namespace gaussib {

struct Score {
  double rate;        // I(X;T) in bits
  double relevance;   // I(T;Y) in bits
  double efficiency;  // the relevance over the optimum's at the same rate; 1 if that is 0
};

inline double efficiency_of(const Spectrum& spectrum, double rate, double relevance) {
  const double best = point_at(spectrum, Rate(rate)).relevance;
  return best > 0 ? relevance / best : 1;
}

namespace detail {

/// b = b L⁻ᵀ with noise = L Lᵀ, so that the same code has unit noise.
inline void whiten_noise(const ConstView& noise, View b) {
  Scratch factor(b.cols(), b.cols());
  Scratch deviations(b.cols(), 1);
  linalg::read_covariance(strided(noise), "noise_cov", std::sqrt(linalg::kFloatEpsilon),
                          deviations.col(0), factor);
  if (!linalg::cholesky(factor)) {
    refuse("noise_cov must be positive definite: a code without noise has an infinite rate");
  }
  linalg::solve_triangular(linalg::Side::right, factor, linalg::Op::transposed, b);
}

}  // namespace detail

/// For an encoder of k x `cols` and a noise covariance of noise_rows x noise_cols, on n variables.
inline void require_scorable(Index n, Index k, Index cols, Index noise_rows, Index noise_cols) {
  if (cols != n) {
    refuse("matrix must have ", n, " columns, one for each variable of X; found ", k, " x ", cols);
  }
  if (noise_rows + noise_cols > 0 && (noise_rows != k || noise_cols != k)) {
    refuse("noise_cov must be ", k, " x ", k, ", one row for each of the encoder's; found ",
           noise_rows, " x ", noise_cols);
  }
  require_memory(static_cast<double>(k) * static_cast<double>(2 * k + 5 * n), "the score",
                 "use fewer rows");
}

/// Scores T = columnsᵀ X + ξ, whose sizes are scorable. An empty `noise` stands for the identity.
inline Score score_code(const Source& source, Index problem, const ConstView& columns,
                        const ConstView& noise) {
  const Spectrum spectrum = source.spectrum(problem);
  const Index n = source.sizes().x;
  const Index k = columns.cols();
  if (spectrum.failed()) return {kNaN, kNaN, kNaN};
  if (!columns.allFinite()) refuse("matrix holds NaN or infinity");
  Scratch b(n, k);
  b = columns;
  if (noise.size() > 0) detail::whiten_noise(noise, b);

  Scratch product(n, k);
  Scratch signal(k, k);
  source.times_cov_x(problem, b, product);
  linalg::multiply(b, linalg::Op::transposed, product, linalg::Op::plain, signal);
  const double rate = std::max(linalg::log1p_determinant(signal), 0.0) * (0.5 / kLn2);
  source.conditional(problem, b, signal);
  const double wasted = std::max(linalg::log1p_determinant(signal), 0.0) * (0.5 / kLn2);
  if (!std::isfinite(rate - wasted)) {
    refuse(
        "the encoder's noise is lost in the rounding of its signal; scale the matrix down, or "
        "remove its redundant rows");
  }
  const double relevance = std::max(rate - wasted, 0.0);
  return {rate, relevance, efficiency_of(spectrum, rate, relevance)};
}

}  // namespace gaussib
