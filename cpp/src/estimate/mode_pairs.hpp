// Each mode's direction in Y as well as in X.
#pragma once

#include "dense/dense.hpp"
#include "linalg/products.hpp"

namespace gaussib {

/// Columns v and w of unit variance, with vᵀ Σxy w = ρ. Modes past the ranks are zero.
struct ModePairs {
  Matrix x;
  Matrix y;
};

/// Cholesky, in place, of a covariance that may be singular: each of `variances` lends a ridge.
bool factor_with_ridge(View cov, const Vector& variances, double precision);

/// Makes the columns orthonormal under `cov`, each in turn against those before it.
void orthonormalise(View vectors, const ConstView& cov, double precision);

/// The dense solver, whose own factor of Σy gives the pairs.
class PairedSource : public DenseSource {
 public:
  using DenseSource::DenseSource;

  ModePairs pairs(Index count) const;

  /// Σy⁻¹ Σyx Σx⁻¹, which is Σ ρ w vᵀ over all the modes. It takes the place of N. Dependent
  /// variables get zeros.
  void to_sum_of_pairs(Matrix& white_cross) const;
};

}  // namespace gaussib
