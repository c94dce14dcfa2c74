// What it costs that neighbouring windows are not independent.
#pragma once

#include <algorithm>
#include <cmath>

#include "estimate/autocorrelation.hpp"
#include "estimate/mode_pairs.hpp"
#include "moments/summary.hpp"

namespace gaussib {

/// A mode's projections are a = vᵀ X and b = wᵀ Y, and e is the part of b that X does not predict.
class Persistence {
 public:
  /// `sample` solves `cov`, and `fold` is the number of windows in one.
  Persistence(const Summary& summary, const Windows& used, const WindowCovariances& cov,
              const PairedSource& sample, double fold)
      : summary_(summary), used_(used), cov_(cov), fold_(fold) {
    if (!predicts_next() || used.future == 1) return;
    innovations_ = cov.y;
    sample.condition_on_x(innovations_);
    if (!factor_with_ridge(innovations_, cov.y.diagonal(), cov.precision)) innovations_.setZero();
  }

  /// Whether Y directly continues X. Then e is a moving average of the series' innovations.
  bool predicts_next() const { return !stacking().has_target() && used_.lag == 1; }

  /// How many windows count as one in each mode's correlation. By Bartlett's formula that is
  /// Σ ρa(k) ρe(k) over all lags; where e is unknown, b stands in, as it would under noise.
  Vector bartlett_factors(const ModePairs& pairs) const {
    // What a series' own past cannot predict is uncorrelated once the futures stop overlapping.
    const Index overlap = used_.lag > 0 ? used_.lag + used_.future - 2 : used_.span();
    const double reach =
        stacking().has_target() ? fold_ : std::min(fold_, static_cast<double>(overlap));
    const Index lags = lags_within(reach);
    if (lags == 0) return Vector::Ones(pairs.x.cols());
    if (predicts_next()) {
      return bartlett_sum(of_series(pairs.x, true, lags).own, of_residual(pairs.y, lags).own);
    }

    // The windows' own covariance speaks for short lags, the octaves for slow trends, and the
    // excerpts for rhythms that keep their phase for long.
    const Matrix shares_x = octave_shares(pairs.x, false, 3 * reach);
    const Matrix shares_y = octave_shares(pairs.y, true, 3 * reach);
    const Vector fast = bartlett_sum(used_.past > 1 ? of_series(pairs.x, true, lags).own
                                                    : octave_autocorrelations(shares_x, lags),
                                     used_.future > 1 ? of_series(pairs.y, false, lags).own
                                                      : octave_autocorrelations(shares_y, lags));
    Vector slow = Vector::Zero(fast.size());
    for (Index j = 0; j < shares_x.rows(); ++j) {
      if (Octaves::scale(j) < 2 * static_cast<double>(longer())) continue;
      slow += Octaves::scale(j) * shares_x.row(j).cwiseProduct(shares_y.row(j));
    }
    return fast.cwiseMax(slow.cwiseMax(of_rhythms(pairs)).cwiseMin(fold_));
  }

  /// A short recording understates the variance of a slow b, and so overstates λ = Var e / Var b.
  /// This is N times the bias of each log λ, to first order, for all the modes that are kept.
  /// A trial holds about `trial` windows.
  Vector lost_windows(const Matrix& vectors_y, double trial) const {
    if (!predicts_next()) return Vector::Zero(vectors_y.cols());
    constexpr Index kNeighbours = 3;
    const Index lags = lags_within(std::min(cov_.counts.windows / 2, trial));
    return log_variance_bias(of_series(vectors_y, false, lags, kNeighbours), trial) -
           log_variance_bias(of_residual(vectors_y, std::min(lags, used_.future - 1), kNeighbours),
                             trial);
  }

 private:
  const Stacking& stacking() const { return summary_.stacking(); }
  Index longer() const { return std::max(used_.past, used_.future); }

  Index lags_within(double reach) const {
    return std::min(static_cast<Index>(reach), std::max<Index>(128, 4 * longer()));
  }

  Vector bartlett_sum(const Matrix& a, const Matrix& b) const {
    Vector sum = Vector::Ones(a.cols());
    for (Index k = 0; k < a.rows(); ++k) {
      sum += 2 * (1 - static_cast<double>(k + 1) / fold_) * a.row(k).cwiseProduct(b.row(k));
    }
    return sum.cwiseMax(1);
  }

  // Bartlett's sum, over ever sparser lags for as long as its terms stand clear of their noise.
  Vector of_rhythms(const ModePairs& pairs) const {
    constexpr Index kLags = 2 * Excerpts::kRatio;
    constexpr double kClear = 2;  // M independent values give terms of about ±1/M.
    const Excerpts& excerpts = summary_.excerpts();
    Vector sums = Vector::Ones(pairs.x.cols());
    Vector goes_on = sums;
    double spacing = 1;
    for (Index j = 0; j < Excerpts::kCount && goes_on.sum() > 0; ++j) {
      const Index covered = j == 0 ? 0 : kLags / Excerpts::kRatio;
      const Index lags =
          std::min({kLags, excerpts.kept(j) / 4, static_cast<Index>(fold_ / spacing)});
      if (lags <= covered) break;
      const Matrix terms =
          sample_autocorrelations(excerpts.projections(j, pairs.x, false), lags)
              .cwiseProduct(sample_autocorrelations(excerpts.projections(j, pairs.y, true), lags));
      const double noise = 1 / static_cast<double>(excerpts.kept(j));
      for (Index i = 0; i < sums.size(); ++i) {
        if (!(terms.col(i).tail(lags - covered).mean() > kClear * noise)) goes_on[i] = 0;
        for (Index k = covered; goes_on[i] > 0 && k < lags; ++k) {
          sums[i] += 2 * spacing * (1 - static_cast<double>(k + 1) * spacing / fold_) * terms(k, i);
        }
      }
      spacing *= Excerpts::kRatio;
    }
    return sums;
  }

  // Beyond that of independent windows, log det of the sample covariance falls short by
  // (1/N) Σ over k > 0 of 2 tr R + (tr R)² + tr R²: for the mean, and for being concave.
  // Only the share 1 - k / trial of the windows has another k steps on in its trial.
  static Vector log_variance_bias(const Autocorrelations& found, double trial) {
    Vector bias = Vector::Zero(found.own.cols());
    for (Index k = 0; k < found.own.rows(); ++k) {
      const auto own = found.own.row(k);
      bias +=
          (1 - static_cast<double>(k + 1) / trial) * ((2 + own.sum()) * own + found.mutual.row(k));
    }
    return bias;
  }

  // Of a if `of_x`, else of b. A window of one sample borrows the step from X to Y.
  Autocorrelations of_series(const Matrix& vectors, bool of_x, Index lags,
                             Index neighbours = 0) const {
    const Index channels = of_x ? stacking().channels_x() : stacking().channels_y();
    Autocorrelations out(lags, vectors.cols(), neighbours);
    if (vectors.rows() > channels) {
      record_continued(of_x ? cov_.x : cov_.y, channels, cov_.precision, vectors, out);
      return out;
    }
    const Index n = cov_.x.rows();
    Matrix joint(channels + n, channels + n);
    joint << cov_.y.topLeftCorner(channels, channels), cov_.yx.topRows(channels),
        cov_.xy().leftCols(channels), cov_.x;
    Matrix padded = Matrix::Zero(joint.rows(), vectors.cols());
    padded.middleRows(of_x ? channels : 0, channels) = vectors;
    record_continued(joint, channels, cov_.precision, padded, out);
    return out;
  }

  Autocorrelations of_residual(const Matrix& vectors_y, Index lags, Index neighbours = 0) const {
    Matrix taps = vectors_y;
    if (used_.future > 1) linalg::multiply_triangular(innovations_, linalg::Op::transposed, taps);
    Autocorrelations out(lags, vectors_y.cols(), neighbours);
    record_moving_averages(std::move(taps), stacking().channels_y(), out);
    return out;
  }

  // Each octave's share of the projections' variance, up to the scale `longest`. A filter passes
  // an octave that is longer than itself with the sum of its taps.
  Matrix octave_shares(const Matrix& vectors, bool of_y, double longest) const {
    const Index channels = of_y ? stacking().channels_y() : stacking().channels_x();
    Matrix gains = Matrix::Zero(channels, vectors.cols());
    for (Index top = 0; top < vectors.rows(); top += channels) {
      gains += vectors.middleRows(top, channels);
    }
    Matrix shares = summary_.octaves().variances(gains, of_y);
    for (Index j = 0; j < shares.rows(); ++j) {
      if (Octaves::scale(j) > 3 * fold_) shares.row(j).setZero();  // Each fold is centred.
    }
    for (Index i = 0; vectors.rows() == channels && i < shares.cols(); ++i) {
      if (const double total = shares.col(i).sum(); total > 0) shares.col(i) /= total;
    }
    for (Index j = 0; j < shares.rows(); ++j) {
      if (Octaves::scale(j) > longest) shares.row(j).setZero();
    }
    return shares.cwiseMin(1);
  }

  const Summary& summary_;
  Windows used_;
  const WindowCovariances& cov_;
  double fold_;
  Matrix innovations_;  // L with Σy|x = L Lᵀ: how Y follows from white innovations
};

}  // namespace gaussib
