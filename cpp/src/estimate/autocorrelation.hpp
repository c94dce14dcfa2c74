// Ways to tell the autocorrelation of a window's projections from a recording's summary.
#pragma once

#include <algorithm>
#include <cmath>

#include "estimate/mode_pairs.hpp"
#include "moments/octaves.hpp"

namespace gaussib {

/// Both are lags x modes, for the lags 1, 2, ... Rᵢⱼ is the correlation of projection i with the
/// lagged projection j.
struct Autocorrelations {
  Matrix own;     // Rᵢᵢ
  Matrix mutual;  // Σ Rᵢⱼ Rⱼᵢ over the j near i, where the other half of an oscillation lies
  Index reach;    // how near

  Autocorrelations(Index lags, Index modes, Index neighbours)
      : own(Matrix::Zero(lags, modes)), mutual(own), reach(neighbours) {}

  /// R = aᵀ b. Whatever lies beyond ±1 comes of an explosive fit, which counts as never decaying.
  void record(Index row, const ConstView& a, const ConstView& b) {
    const auto dot = GAUSSIB_DISPATCH(dot);
    const auto entry = [&](Index i, Index j) {
      const double value = dot(a.col(i).data(), b.col(j).data(), a.rows());
      return std::abs(value) <= 1 ? value : 1.0;
    };
    for (Index i = 0; i < a.cols(); ++i) {
      own(row, i) = entry(i, i);
      mutual(row, i) = own(row, i) * own(row, i);
      for (Index j = std::max<Index>(i - reach, 0); j < i; ++j) {
        const double product = entry(i, j) * entry(j, i);
        mutual(row, i) += product;
        mutual(row, j) += product;
      }
    }
  }
};

/// If the series continues as the vector autoregression that fits `cov`, the covariance of two or
/// more consecutive samples in either order. The projections have unit variance.
inline void record_continued(const ConstView& cov, Index channels, double precision,
                             const Matrix& vectors, Autocorrelations& out) {
  using linalg::Op;
  constexpr double kDecayed = 0.02;
  const Index rest = cov.rows() - channels;
  const Index modes = vectors.cols();
  Scratch factor(rest, rest);
  factor = cov.bottomRightCorner(rest, rest);
  if (!factor_with_ridge(factor, factor.diagonal(), precision)) {
    out.own.setOnes();
    return;
  }
  Scratch regression(rest, channels);
  regression = cov.bottomLeftCorner(rest, channels);
  linalg::solve_triangular(linalg::Side::left, factor, Op::plain, regression);
  linalg::solve_triangular(linalg::Side::left, factor, Op::transposed, regression);

  // The covariance of the window k steps on with each projection.
  Matrix state(cov.rows(), modes);
  Matrix next(cov.rows(), modes);
  linalg::multiply(cov, Op::plain, vectors, Op::plain, state);
  for (Index k = 0, quiet = 0; k < out.own.rows() && quiet * channels <= cov.rows(); ++k) {
    linalg::multiply(regression, Op::transposed, state.topRows(rest), Op::plain,
                     next.topRows(channels));
    next.bottomRows(rest) = state.topRows(rest);
    state.swap(next);
    out.record(k, vectors, state);
    quiet = (out.own.row(k).array().abs() < kDecayed).all() ? quiet + 1 : 0;
  }
}

/// Of moving averages of white noise, whose `taps` are (steps channels) x modes.
inline void record_moving_averages(Matrix taps, Index channels, Autocorrelations& out) {
  for (Index i = 0; i < taps.cols(); ++i) taps.col(i).normalize();
  for (Index k = 1; k <= out.own.rows() && k * channels < taps.rows(); ++k) {
    const Index overlap = taps.rows() - k * channels;
    out.record(k - 1, taps.topRows(overlap), taps.bottomRows(overlap));
  }
}

/// Rᵢᵢ of each column's own values; zero for a constant one.
inline Matrix sample_autocorrelations(Matrix values, Index lags) {
  const auto dot = GAUSSIB_DISPATCH(dot);
  const Index count = values.rows();
  Matrix out(lags, values.cols());
  for (Index i = 0; i < values.cols(); ++i) {
    values.col(i).array() -= values.col(i).mean();
    values.col(i).normalize();
    const double* first = values.col(i).data();
    for (Index k = 1; k <= lags; ++k) {
      out(k - 1, i) = dot(first, first + k, count - k) * static_cast<double>(count) /
                      static_cast<double>(count - k);
    }
  }
  return out;
}

/// Rᵢᵢ from each octave's share of the variance, by the autocorrelation of the Haar wavelet.
inline Matrix octave_autocorrelations(const Matrix& shares, Index lags) {
  Matrix wavelets(lags, shares.rows());
  for (Index j = 0; j < shares.rows(); ++j) {
    const double step = 1 / Octaves::scale(j);
    for (Index k = 0; k < lags; ++k) {
      const double part = static_cast<double>(k + 1) * step;
      wavelets(k, j) = part < 0.5 ? 1 - 3 * part : std::min(part - 1, 0.0);
    }
  }
  Matrix out(lags, shares.cols());
  linalg::multiply(wavelets, linalg::Op::plain, shares, linalg::Op::plain, out);
  return out;
}

}  // namespace gaussib
