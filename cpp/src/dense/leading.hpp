// The leading modes of a large dense problem, from the two Cholesky factors and block Lanczos.
#pragma once

#include <algorithm>
#include <atomic>
#include <memory>
#include <optional>
#include <utility>

#include "dense/dense.hpp"
#include "linalg/krylov.hpp"
#include "linalg/log_determinant.hpp"
#include "linalg/thin.hpp"

namespace gaussib {

class LeadingSource : public WhitenedSource<> {
 public:
  /// Iterates only while that is likely to be cheaper than the full solver; see found().
  LeadingSource(const Covariances& given, Index modes, int threads);

  /// If not, this is good only to move into a DenseSource.
  bool found() const { return vectors_.size() > 0; }

  Route route(Index /*problem*/) const override { return Route::lanczos; }
  Sizes sizes() const override { return {x().size(), y().size(), vectors_.cols()}; }

  Spectrum spectrum(Index /*problem*/) const override;

  /// -½ log₂ det(I - Mᵀ M). It costs more than the modes did, so it waits to be asked for.
  double information(Index /*problem*/) const override;

  void vectors(Index /*problem*/, View out) const override { out = vectors_.leftCols(out.cols()); }
  const double* all_vectors() const override { return vectors_.data(); }

 private:
  // out = M Mᵀ in
  void times_square(const ConstView& in, View out) const;

  // From operation counts; orthogonalisation and the Ritz pairs about double a product's cost.
  Index affordable_products(Index block) const;

  Vector correlations_;
  Vector eigenvalues_;
  Matrix vectors_;
  mutable std::atomic<double> information_{kNaN};
};

}  // namespace gaussib
