// The optimal code T = A X + ξ, where ξ has unit covariance [S1, eq. 1], and its covariances with X
// and Y. modes.hpp gives the references.
#pragma once

#include "theory/source.hpp"

namespace gaussib {

/// Row i of A is αᵢ vᵢᵀ [S1, eq. 3; Poster, H*]. This writes Aᵀ, and computes only the first
/// `dimension` vectors.
void write_encoder(const Source& source, Index problem, const ConstVectorView& alphas,
                   Index dimension, View out);

/// A view that writes into its caller's storage, so that single problems and batches share it.
struct Code {
  const Source& source;
  Index problem;
  ConstVectorMap alphas;   // k
  ConstMatrixMap columns;  // Aᵀ, n x k

  /// ΣT = A Σx Aᵀ + I [S1, eq. 5 and 6], which is diagonal because the vectors are Σx-orthonormal.
  void cov_t(View out) const;

  /// ΣXT = Σx Aᵀ, n x k [S1, eq. 8]
  void cov_xt(View out) const { source.times_cov_x(problem, columns, out); }

  /// ΣYT = Σyx Aᵀ, m x k [S1, eq. 8, which prints Σxy and Σyx the other way round]
  void cov_yt(View out) const { source.times_cov_yx(problem, columns, out); }

  /// ΣXT ΣT⁻¹, which maps t to E[X | t]
  void reconstructor(View out) const;

  /// ΣYT ΣT⁻¹, which maps t to E[Y | t]
  void predictor(View out) const;

  /// Σx|T = Σx - ΣXT ΣT⁻¹ ΣTX [S1, eq. 9]
  void cov_x_given_t(View out) const;

  /// Σy|T = Σy - ΣYT ΣT⁻¹ ΣTY [S1, eq. 9]
  void cov_y_given_t(View out) const;

 private:
  double variance(Index i) const { return 1 + alphas[i] * alphas[i]; }

  void subtract_explained(Scratch& cross, View& out) const;
};

}  // namespace gaussib
