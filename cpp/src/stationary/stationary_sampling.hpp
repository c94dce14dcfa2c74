// Exact sample paths and autoregressions of a process that is known by its autocovariance.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <vector>

#include "linalg/schur.hpp"
#include "state_space/sampling.hpp"
#include "stationary/spectra.hpp"
#include "stationary/white_channels.hpp"

namespace gaussib::detail {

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

/// Turns 2d unit noises, as d complex numbers, into ones of a singular spectral density. False if
/// that is not positive semidefinite.
inline bool colour_singular(const linalg::Complex* density, Index d, const Tolerance& tolerance,
                            linalg::Complex* noise) {
  Scratch root(2 * d, 2 * d);
  Scratch white(2 * d, 1);
  write_real_form(Eigen::MatrixXcd::Map(density, d, d), root);
  white = ConstVectorMap(reinterpret_cast<const double*>(noise), 2 * d);
  std::vector<Index> order(static_cast<std::size_t>(2 * d));
  std::iota(order.begin(), order.end(), Index{0});
  const Index rank = linalg::pivoted_cholesky(root, order.data(), tolerance.rounding);
  std::fill_n(noise, d, 0);
  for (Index i = 0; i < 2 * d; ++i) {
    const Index used = std::min(i + 1, rank);
    if (root.row(i).segment(used, i + 1 - used).norm() > tolerance.rounding * tolerance.margin()) {
      return false;
    }
    const double value = root.row(i).head(used).dot(white.col(0).head(used));
    const Index variable = order[static_cast<std::size_t>(i)];
    noise[variable % d] += variable < d ? linalg::Complex(value, 0) : linalg::Complex(0, value);
  }
  return true;
}

/// By circulant embedding, with zeros past the `lags` that are known. False if that is not
/// positive semidefinite. The channels are white.
inline bool draw_by_embedding(const LaggedMoments& moments, const Readout& z, Index lags,
                              double precision, const Normals& normals, Matrix& out) {
  constexpr Index kMostExtraLags = 65536;
  const Index d = z.channels();
  const Index length = out.cols();
  const Index reach = std::min(lags, std::max(length, lags == kForever ? 1 : kMostExtraLags));
  const Index half = linalg::power_of_two_from((std::max(length, reach) + reach + 1) / 2);
  require_memory(static_cast<double>(half) * static_cast<double>(6 * d * d + 6 * d + 2),
                 "the sample", "draw a shorter one");
  const linalg::RealFourier fourier(2 * half);
  const Eigen::MatrixXcd spectrum =
      circulant_spectrum(moments.autocov(z, std::min(lags, half + 1)), fourier);

  const Tolerance tolerance(half, precision);
  const Matrix noise = normals(2 * d, half + 1) / std::sqrt(4 * static_cast<double>(half));
  Eigen::MatrixXcd path =
      Eigen::MatrixXcd::Map(reinterpret_cast<const linalg::Complex*>(noise.data()), d, half + 1);
  for (const Index real : {Index{0}, half}) path.col(real) *= std::sqrt(2.0);
  Eigen::MatrixXcd root(d, d);
  for (Index f = 0; f <= half; ++f) {
    linalg::Complex* values = &path(0, f);
    for (Index i = 0; i < d * d; ++i) root(i) = spectrum(i, f);
    if (factor_hermitian(root.data(), d)) {
      for (Index i = d; i-- > 0;) {
        values[i] *= root(i, i).real();
        for (Index j = 0; j < i; ++j) values[i] += linalg::finite_product(root(i, j), values[j]);
      }
    } else if (!colour_singular(&spectrum(0, f), d, tolerance, values)) {
      return false;
    }
    if (f % 4096 == 4095) check_interrupt();
  }
  out = fourier.backward(std::move(path)).leftCols(length);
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
