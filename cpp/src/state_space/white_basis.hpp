// Gaussian variables as columns of weights on independent unit noises, and a white basis for them.
// Working on these roots, a variance of 1e-20 still has digits, where a covariance has none.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "linalg/products.hpp"
#include "runtime/lanes.hpp"
#include "runtime/parallel.hpp"

namespace gaussib::detail {

/// The deviation below which a combination of variables is rounding, from its sensitivity.
double rounding_deviation(double sensitivity);

/// Uncorrelated variables of unit variance that span the given ones. A sensitivity is the
/// covariance of the variables' rounding errors, in units of ε²; it tells an exact dependence from
/// a small innovation.
struct WhiteBasis {
  Matrix roots;
  Matrix mix;      // the basis in terms of the given variables
  Matrix carried;  // the same combinations of some further rows
  Matrix sensitivity;

  Index rank() const { return roots.cols(); }

  static WhiteBasis of(const ConstView& roots, const ConstView& sensitivity,
                       const ConstView& carried);

  static WhiteBasis of(const ConstView& roots, const ConstView& sensitivity);

  /// The deviation below which each of these combinations of the basis is rounding.
  Vector rounding(const ConstView& weights) const;

  /// Keeps only these orthonormal combinations.
  void restrict_to(const ConstView& directions);

 private:
  void inherit(const ConstView& given_sensitivity);

  // Cholesky QR, twice if once may leave errors. Nothing unless the variables are far from
  // dependent.
  static std::optional<WhiteBasis> by_cholesky(const ConstView& roots, const ConstView& sensitivity,
                                               const ConstView& carried);

  // Takes the largest remainder first.
  static WhiteBasis by_gram_schmidt(const ConstView& roots, const ConstView& sensitivity,
                                    const ConstView& carried);
};

Matrix block_diagonal(const ConstView& a, const ConstView& b);

}  // namespace gaussib::detail
