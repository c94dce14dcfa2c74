// A Gaussian process that is known by its autocovariance or its spectrum.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <utility>

#include "state_space/sampling.hpp"

namespace gaussib {

/// What a Stationary holds.
class StationaryModel {
 public:
  /// E[x[t+k] x[t]ᵀ] side by side, for `count` lags from `first`.
  using Blocks = std::function<Matrix(Index first, Index count)>;

  StationaryModel(Blocks blocks, Index variables, Index lags, const MatrixIn& observation,
                  const MatrixIn& sensor_cov);

  /// From a table of lags, which is checked.
  StationaryModel(const std::shared_ptr<const Matrix>& autocov, const MatrixIn& observation,
                  const MatrixIn& sensor_cov, double precision);

  /// How many lags are known, or kForever.
  Index lags() const { return lags_; }
  Index channels() const { return moments_.observation.rows(); }
  const Matrix& observation() const { return moments_.observation; }
  const Matrix& sensor_cov() const { return moments_.sensor_cov; }

  /// E[z[t+k] z[t]ᵀ] side by side, for k < lags.
  Matrix autocov(Index lags) const;

  /// Refuses what cannot be asked of this process.
  void validate(const Horizon& horizon) const;

  Batch solve(const Horizon& horizon, Options options) const;

  /// The autoregression that has the autocovariance of z at lags 0 to `order`, as [A₁ ... Aₚ] and
  /// the covariance of its noise.
  std::pair<Matrix, Matrix> yule_walker(Index order) const;

  /// A path of z, channels x length, with the right covariance at every lag that is known.
  Matrix draw(Index length, const Normals& normals) const;

 private:
  void require_lags(Index needed, const char* request) const;

  // As many lags as take a few milliseconds. Windows that reach further are checked when solved.
  void require_semidefinite(const ConstView& autocov) const;

  LaggedMoments moments_;
  Index lags_;
  Vector variances_;  // of x
  double precision_ = kEpsilon;
};

}  // namespace gaussib
