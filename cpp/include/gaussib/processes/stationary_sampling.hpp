// Exact sample paths and autoregressions of a process that is known by its autocovariance.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <vector>

#include "gaussib/linalg/schur.hpp"
#include "gaussib/processes/sampling.hpp"
#include "gaussib/processes/white_channels.hpp"

namespace gaussib::detail {

/// [[Re, -Im], [Im, Re]], which is positive semidefinite if and only if the Hermitian matrix is.
template <class Hermitian>
void write_real_form(const Hermitian& a, Matrix& out) {
  out << a.real(), -a.imag(), a.imag(), a.real();
}

/// z[t] = weights (z[t-order], ..., z[t-1]) + noise of covariance noise_cov
struct Prediction {
  Matrix weights;
  Matrix noise_cov;
};

/// Solves the Yule-Walker equations: the last block column of the window's inverse covariance is
/// [-weightsᵀ; I] noise_cov⁻¹.
inline Prediction best_prediction(const LaggedMoments& moments, const Readout& z, Index order,
                                  double precision) {
  const Index d = z.channels();
  const Index n = (order + 1) * d;
  const auto inverse = linalg::ToeplitzInverse::of(moments.windows(z, order + 1, z, order + 1, 0));
  Matrix last = Matrix::Zero(n, d);
  last.bottomRows(d).setIdentity();
  Buffer<> work;
  if (inverse) inverse->solve(last, last, work);
  Matrix factor = last.bottomRows(d);
  if (!inverse || std::pow(inverse->pivots().minCoeff(), 2) < Tolerance(n, precision).rounding ||
      !linalg::cholesky(factor)) {
    refuse("autocov is singular or not positive semidefinite within ", order + 1,
           " lags, so no autoregression continues it; add sensor noise, or use fewer lags");
  }
  Matrix both(n, d);
  both << -last.topRows(n - d), Matrix::Identity(d, d);
  linalg::solve_triangular(linalg::Side::right, factor, linalg::Op::transposed, both);
  linalg::solve_triangular(linalg::Side::right, factor, linalg::Op::plain, both);
  return {both.topRows(n - d).transpose(), both.bottomRows(d)};
}

/// By circulant embedding, with zeros past the `lags` that are known. False if that is not
/// positive semidefinite. The channels are white.
inline bool draw_by_embedding(const LaggedMoments& moments, const Readout& z, Index lags,
                              double precision, const Normals& normals, Matrix& out) {
  constexpr Index kMostExtraLags = 65536;
  const Index d = z.channels();
  const Index reach = std::max(out.cols(), lags == kForever ? 1 : std::min(lags, kMostExtraLags));
  const Index half = linalg::power_of_two_from(reach);
  require_memory(static_cast<double>(half) * static_cast<double>(8 * d * d + 8 * d + 6),
                 "the sample", "draw a shorter one");
  const linalg::Fourier fourier(2 * half, 0);
  Eigen::MatrixXcd spectra = Eigen::MatrixXcd::Zero(d * d, 2 * half);
  const Index known = std::min(lags, half + 1);
  moments.for_lags(z, z, 1 - known, known, [&](Index k, const auto& block) {
    spectra.col(k < 0 ? k + 2 * half : k).real().reshaped(d, d) += block;
  });
  spectra.col(half) /= 2;
  fourier.forward(spectra);

  const Tolerance tolerance(half, precision);
  const Matrix noise = normals(2 * d, 2 * half);
  Eigen::MatrixXcd path = Eigen::MatrixXcd::Zero(d, 2 * half);
  Matrix root(2 * d, 2 * d);
  std::vector<Index> order(static_cast<std::size_t>(2 * d));
  for (Index f = 0; f < 2 * half; ++f) {
    write_real_form(spectra.col(f).reshaped(d, d), root);
    std::iota(order.begin(), order.end(), Index{0});
    const Index rank = linalg::pivoted_cholesky(root, order.data(), tolerance.rounding);
    for (Index i = 0; i < 2 * d; ++i) {
      const Index used = std::min(i + 1, rank);
      if (root.row(i).segment(used, i + 1 - used).norm() >
          tolerance.rounding * tolerance.margin()) {
        return false;
      }
      const double value = root.row(i).head(used).dot(noise.col(f).head(used));
      const Index variable = order[static_cast<std::size_t>(i)];
      path(variable % d, f) += variable < d ? linalg::Complex(value, 0) : linalg::Complex(0, value);
    }
    if (f % 4096 == 4095) check_interrupt();
  }
  fourier.backward(path);
  out = path.leftCols(out.cols()).real() / std::sqrt(2 * static_cast<double>(half));
  return true;
}

/// By the Cholesky factor of the lags that are known, and after them by their autoregression.
inline void draw_in_sequence(const LaggedMoments& moments, const Readout& z, Index lags,
                             double precision, const Normals& normals, Matrix& out) {
  const Index d = z.channels();
  const Index known = std::min(lags, out.cols());
  const Index n = known * d;
  const linalg::BlockToeplitz cov = moments.windows(z, known, z, known, 0);
  const Matrix noise = normals(d, out.cols());
  VectorMap path(out.data(), out.size());
  path.setZero();
  const auto add = [&](Index i, const auto& column) {
    path.segment(i, n - i) += noise(i) * column;
  };
  if (!linalg::stream_cholesky(cov, add)) {
    require_memory(3 * std::pow(static_cast<double>(n), 2), "a sample of this singular process",
                   "draw a shorter one, or add sensor noise");
    Matrix dense(n, n);
    cov.write(dense);
    const Matrix root = covariance_root(dense, "autocov", precision);
    path.head(n) = linalg::times(root, ConstVectorMap(noise.data(), root.cols()));
  }
  if (known == out.cols()) return;
  const Prediction prediction = best_prediction(moments, z, known - 1, precision);
  const Matrix root = covariance_root(prediction.noise_cov, "autocov", precision);
  const Matrix columns = prediction.weights.transpose();
  const Index rest = out.cols() - known;
  out.rightCols(rest) = linalg::times(root, noise.topRightCorner(root.cols(), rest));
  const auto dot = GAUSSIB_DISPATCH(dot);
  for (Index t = known; t < out.cols(); ++t) {
    for (Index i = 0; i < d; ++i) {
      out(i, t) += dot(columns.col(i).data(), &out(0, t - known + 1), n - d);
    }
    if (t % 1024 == 0) check_interrupt();
  }
}

}  // namespace gaussib::detail
