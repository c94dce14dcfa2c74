// The leading eigenpairs of a positive semidefinite operator that is known only by its products.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

#include "linalg/pivoted_cholesky.hpp"
#include "linalg/symmetric_eigen.hpp"

namespace gaussib::linalg {

/// out = A in, on a block of columns.
using Operator = std::function<void(const ConstView& in, View out)>;

struct KrylovLimits {
  /// The largest residual accepted, relative to the largest eigenvalue.
  double tolerance = 1e-12;

  /// The most products with a block. The search also stops once it is unlikely to need so few.
  Index products = 1000;
};

/// Block Lanczos with full reorthogonalisation and thick restarts. Each new block is made of true
/// residuals, so rounding cannot stall it, and is wider than `count`, so no tied pair is missed.
///
/// For C v = θ B v, `apply` is B⁻¹ C and `metric` is B; the vectors are then B-orthonormal.
class BlockLanczos {
 public:
  static Index block_size(Index count) { return round_up(count + 2, 8); }

  /// Whether the space is large enough for this method. If not, solve it densely.
  static bool suits(Index n, Index count) { return count < n && 4 * block_size(count) <= n; }

  BlockLanczos(Index n, Index count, const Operator& apply, Operator metric = nullptr,
               KrylovLimits limits = {});

  /// If not, nothing else here may be used.
  bool converged() const { return converged_; }

  /// Descending, for i < count.
  double value(Index i) const { return values_[i]; }

  /// The eigenvalue after those, rounded up by its residual of at most 1 part in 10,000. It is 0 if
  /// both are lost in the rounding of the products.
  double next_value() const;

  /// n x count
  const Matrix& vectors() const { return vectors_; }

 private:
  const Matrix& weighted() const { return metric_ ? weighted_ : basis_; }

  Matrix with_metric(const ConstView& block) const;

  // Orthonormalises `block` against the basis and itself. Dependent columns become noise.
  bool orthonormalise(Matrix& block) const;

  bool extend(Matrix& block, const Operator& apply);

  // Returns the worst ratio of a residual to its tolerance. The unfinished ones go to `next`.
  double find_ritz_pairs(double tolerance, Matrix& next);

  // Convergence speeds up as it goes, so the last few steps' pace is counted twice.
  static bool is_hopeless(const std::vector<double>& history, Index most);

  void restart(Index keep);

  Index count_;
  Index block_;
  Operator metric_;
  Index size_ = 0;
  Index finished_ = 0;
  Index products_ = 0;
  bool converged_ = false;
  double next_residual_ = 0;
  Matrix basis_;      // Q
  Matrix images_;     // A Q
  Matrix weighted_;   // B Q, if there is a metric
  Matrix projected_;  // Qᵀ B A Q, lower triangle
  SymmetricEigen ritz_;
  Vector values_;
  Matrix vectors_;
};

}  // namespace gaussib::linalg
