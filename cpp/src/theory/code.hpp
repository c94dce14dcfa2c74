// The optimal code T = A X + ξ of one problem, and its covariances with X and Y.
#pragma once

#include "theory/source.hpp"

namespace gaussib {

/// Aᵀ = V diag(α), of which only the first `dimension` vectors are computed.
inline void write_encoder(const Source& source, Index problem, const ConstVectorView& alphas,
                          Index dimension, View out) {
  source.weighted_vectors(problem, alphas.head(dimension), out.leftCols(dimension));
  for (Index i = dimension; i < out.cols(); ++i) out.col(i).setConstant(alphas[i]);  // 0 or NaN
}

/// A view that writes into its caller's storage, so that single problems and batches share it.
struct Code {
  const Source& source;
  Index problem;
  ConstVectorMap alphas;   // k
  ConstMatrixMap columns;  // Aᵀ, n x k

  /// ΣT = A Σx Aᵀ + I, which is diagonal because the vectors are Σx-orthonormal.
  void cov_t(View out) const {
    out.setZero();
    out.diagonal() = alphas.array().square() + 1;
  }

  /// ΣXT = Σx Aᵀ, n x k
  void cov_xt(View out) const { source.times_cov_x(problem, columns, out); }

  /// ΣYT = Σyx Aᵀ, m x k
  void cov_yt(View out) const { source.times_cov_yx(problem, columns, out); }

  /// ΣXT ΣT⁻¹, which maps t to E[X | t]
  void reconstructor(View out) const {
    cov_xt(out);
    for (Index i = 0; i < out.cols(); ++i) out.col(i) /= variance(i);
  }

  /// ΣYT ΣT⁻¹, which maps t to E[Y | t]
  void predictor(View out) const {
    cov_yt(out);
    for (Index i = 0; i < out.cols(); ++i) out.col(i) /= variance(i);
  }

  /// Σx - ΣXT ΣT⁻¹ ΣTX
  void cov_x_given_t(View out) const {
    Scratch cross(out.rows(), alphas.size());
    cov_xt(cross);
    source.cov_x(problem, out);
    subtract_explained(cross, out);
  }

  /// Σy - ΣYT ΣT⁻¹ ΣTY
  void cov_y_given_t(View out) const {
    Scratch cross(out.rows(), alphas.size());
    cov_yt(cross);
    source.cov_y(problem, out);
    subtract_explained(cross, out);
  }

 private:
  double variance(Index i) const { return 1 + alphas[i] * alphas[i]; }

  void subtract_explained(Scratch& cross, View& out) const {
    for (Index i = 0; i < cross.cols(); ++i) cross.col(i) /= std::sqrt(variance(i));
    linalg::gram(cross, linalg::Op::plain, out, -1, 1);
    linalg::mirror_lower(out);
  }
};

}  // namespace gaussib
