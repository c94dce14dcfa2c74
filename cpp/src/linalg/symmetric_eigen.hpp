// All eigenvalues of a positive semidefinite matrix, and as many eigenvectors as are asked for.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "linalg/backend.hpp"
#include "linalg/noise.hpp"
#include "linalg/tridiagonal.hpp"

#define GAUSSIB_KERNEL "linalg/tridiagonal_eigen.inl"
#include "runtime/each_target.hpp"

namespace gaussib::linalg {

class SymmetricEigen {
 public:
  SymmetricEigen() = default;

  /// `write(View)` fills the lower triangle of the n x n matrix, n >= 1.
  SymmetricEigen(Index n, const WriteLower& write, int threads, Reduction method);

  SymmetricEigen(Index n, const WriteLower& write, int threads);

  /// The i-th largest eigenvalue.
  double value(Index i) const { return scale_ * values_[i]; }

  /// Orthonormal eigenvectors of the out.cols() largest eigenvalues.
  void leading_vectors(View out) const;

 private:
  // By a power of two, which is exact, just above Gershgorin's bound.
  void scale_to_unit_norm();

  // Vectors of eigenvalues closer than kClose are orthogonalised against each other. Ties, and
  // crowds that would make this slow, are declined: divide and conquer thrives on them.
  bool iterate_inversely(View& out) const;

  Tridiagonal reduced_;
  double scale_ = 1;
  Vector diagonal_;  // These three are in units of scale_.
  Vector subdiagonal_;
  Vector values_;
  int threads_ = 0;
};

}  // namespace gaussib::linalg
