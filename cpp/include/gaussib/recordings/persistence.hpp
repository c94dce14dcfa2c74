// How many windows count as one, for the correlation of a mode's two projections a and b.
// By Bartlett's formula it is Σ ρa(k) ρb(k) over all lags k, if a and b are unrelated.
#pragma once

#include <algorithm>
#include <cmath>

#include "gaussib/recordings/folds.hpp"

namespace gaussib {
namespace detail {

/// lags x modes: the autocovariances at lags 1, 2, ... of projections of a window, if the series
/// continues as the vector autoregression that fits the window's own covariance.
inline Matrix continued_autocovariances(const ConstView& cov, Index channels, double precision,
                                        const Matrix& vectors, Index lags) {
  using linalg::Op;
  const Index rest = cov.rows() - channels;
  const Index modes = vectors.cols();
  Scratch factor(rest, rest);
  factor = cov.bottomRightCorner(rest, rest);
  for (Index i = 0; i < rest; ++i) {
    factor(i, i) = factor(i, i) > 0 ? factor(i, i) * (1 + 1e3 * precision) : 1;
  }
  if (!linalg::cholesky(factor)) return Matrix::Ones(lags, modes);
  Scratch regression(rest, channels);
  regression = cov.bottomLeftCorner(rest, channels);
  linalg::solve_triangular(linalg::Side::left, factor, Op::plain, regression);
  linalg::solve_triangular(linalg::Side::left, factor, Op::transposed, regression);

  // The covariance of the window k steps on with each projection.
  Matrix state(cov.rows(), modes);
  Matrix next(cov.rows(), modes);
  Matrix out(lags, modes);
  linalg::multiply(cov, Op::plain, vectors, Op::plain, state);
  for (Index k = 0; k < lags; ++k) {
    linalg::multiply(regression, Op::transposed, state.topRows(rest), Op::plain,
                     next.topRows(channels));
    next.bottomRows(rest) = state.topRows(rest);
    state.swap(next);
    out.row(k) = vectors.cwiseProduct(state).colwise().sum();
  }
  // An explosive fit counts as one that never decays.
  return out.unaryExpr([](double value) { return std::abs(value) <= 1 ? value : 1.0; });
}

/// The same from each octave's share of the variance, by the autocorrelation of the Haar wavelet.
inline Matrix octave_autocorrelations(const Matrix& shares, Index lags) {
  Matrix wavelets(lags, shares.rows());
  for (Index j = 0; j < shares.rows(); ++j) {
    for (Index k = 0; k < lags; ++k) {
      const double part = static_cast<double>(k + 1) / Octaves::scale(j);
      wavelets(k, j) = part < 0.5 ? 1 - 3 * part : std::min(part - 1, 0.0);
    }
  }
  Matrix out(lags, shares.cols());
  linalg::multiply(wavelets, linalg::Op::plain, shares, linalg::Op::plain, out);
  return out;
}

/// Each octave's share of the projections' variance within folds. A filter passes an octave that
/// is longer than itself with the sum of its taps.
inline Matrix octave_shares(const Octaves& octaves, bool of_y, Index channels,
                            const Matrix& vectors, const Matrix& fold_means,
                            const Vector& fold_shares, double longest) {
  Matrix gains = Matrix::Zero(channels, vectors.cols());
  for (Index top = 0; top < vectors.rows(); top += channels) {
    gains += vectors.middleRows(top, channels);
  }
  Matrix shares = octaves.variances(gains, of_y);
  const Matrix offsets = fold_means.colwise() - fold_means.lazyProduct(fold_shares).eval();
  const Vector between =
      vectors.transpose().lazyProduct(offsets).cwiseAbs2().eval().lazyProduct(fold_shares);
  for (Index i = 0; i < shares.cols(); ++i) shares.col(i) /= std::max(1 - between[i], 1e-12);
  for (Index j = 0; j < shares.rows(); ++j) {
    if (Octaves::scale(j) > longest) shares.row(j).setZero();
  }
  return shares.cwiseMin(1);
}

}  // namespace detail

/// The variance of each mode's held-out correlation over what independent windows would give.
/// The windows' own covariance speaks for short lags, and the octaves for long ones.
inline Vector persistence(const Summary& summary, const Windows& used, const WindowCovariances& cov,
                          const ModePairs& pairs, const Folds::Heldout& heldout) {
  const Stacking& stacking = summary.stacking();
  const double fold = cov.counts.windows / static_cast<double>(heldout.shares.size());
  const Index longer = std::max(used.past, used.future);

  // What a series' own past cannot predict is uncorrelated once the futures stop overlapping.
  const Index overlap = used.lag > 0 ? used.lag + used.future - 2 : used.span();
  const double reach = stacking.has_target() ? fold : std::min(fold, static_cast<double>(overlap));
  const Index lags = std::min(static_cast<Index>(reach), std::max<Index>(128, 4 * longer));
  Vector out = Vector::Ones(pairs.x.cols());
  if (lags == 0 || out.size() == 0) return out;

  const bool has_octaves = summary.octaves().is_active();
  Matrix shares_x;
  Matrix shares_y;
  if (has_octaves) {
    const double longest = std::min(1.5 * fold, 4 * reach);
    shares_x = detail::octave_shares(summary.octaves(), false, stacking.channels_x(), pairs.x,
                                     heldout.means_x, heldout.shares, longest);
    shares_y = detail::octave_shares(summary.octaves(), true, stacking.channels_y(), pairs.y,
                                     heldout.means_y, heldout.shares, longest);
  }
  const Matrix b = used.future == 1
                       ? detail::octave_autocorrelations(shares_y, lags)
                       : detail::continued_autocovariances(cov.y, stacking.channels_y(),
                                                           cov.precision, pairs.y, lags);
  const Matrix a = used.past > 1 ? detail::continued_autocovariances(cov.x, stacking.channels_x(),
                                                                     cov.precision, pairs.x, lags)
                   : has_octaves ? detail::octave_autocorrelations(shares_x, lags)
                                 : b;
  for (Index k = 0; k < lags; ++k) {
    out += 2 * (1 - static_cast<double>(k + 1) / fold) * a.row(k).cwiseProduct(b.row(k));
  }
  if (has_octaves) {
    Vector slow = Vector::Zero(out.size());
    for (Index j = 0; j < Octaves::kCount; ++j) {
      if (Octaves::scale(j) < 2 * static_cast<double>(longer)) continue;
      slow += Octaves::scale(j) * shares_x.row(j).cwiseProduct(shares_y.row(j));
    }
    out = out.cwiseMax(slow);
  }
  return out.cwiseMax(1);
}

}  // namespace gaussib
