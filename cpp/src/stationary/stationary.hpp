// A Gaussian process that is known by its autocovariance or its spectrum.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <memory>
#include <utility>

#include "state_space/catalogue.hpp"

namespace gaussib {

/// A stationary x, observed as z[t] = observation x[t] + ε with white ε of covariance sensor_cov.
/// An empty observation is the identity, and an empty sensor_cov is zero. Copies are cheap.
class Stationary {
 public:
  /// `autocov` holds E[x[t+k] x[t]ᵀ] for k = 0, 1, ... side by side. `precision` is the relative
  /// error of its entries.
  explicit Stationary(const ConstView& autocov, const ConstView& observation = Matrix(),
                      const ConstView& sensor_cov = Matrix(), double precision = kEpsilon);

  /// `spectrum` holds S(f) = Σ E[x[t+k] x[t]ᵀ] exp(-2πi f k) side by side, at equal steps of f from
  /// 0 to ½ inclusive. It gives as many lags as it has frequencies.
  static Stationary from_spectrum(const Eigen::MatrixXcd& spectrum,
                                  const ConstView& observation = Matrix(),
                                  const ConstView& sensor_cov = Matrix(),
                                  double precision = kEpsilon);

  /// Fractional Gaussian noise, whose autocovariance is known at every lag.
  static Stationary fractional_noise(double hurst, double variance = 1, double sensor_var = 0);

  /// How many lags are known, or kForever.
  Index lags() const { return lags_; }
  Index channels() const { return moments_.observation.rows(); }
  const Matrix& observation() const { return moments_.observation; }
  const Matrix& sensor_cov() const { return moments_.sensor_cov; }

  /// E[z[t+k] z[t]ᵀ] side by side, for k < lags.
  Matrix autocov(Index lags) const;

  /// Refuses what cannot be asked of this process.
  void validate(const Horizon& horizon) const;

  /// With `modes`, the stacked matrices are formed only if they are small or nearly singular.
  Batch bottlenecks(const Horizon& horizon = {}, Options options = {}) const;

  Bottleneck bottleneck(const Horizon& horizon = {}, const Options& options = {}) const;

  /// The autoregression that has the autocovariance of z at lags 0 to `order`, as [A₁ ... Aₚ] and
  /// the covariance of its noise.
  std::pair<Matrix, Matrix> yule_walker(Index order) const;

  /// The same as a process.
  StateSpace autoregression(Index order) const;

  /// A path of z, channels x length, with the right covariance at every lag that is known.
  Matrix draw(Index length, const Normals& normals) const;

  /// The same as time x channels, from a standard random engine.
  template <class Engine>
  Matrix sample(Index length, Engine& engine) const {
    return draw(length, normals_from(engine)).transpose();
  }

 private:
  /// E[x[t+k] x[t]ᵀ] side by side, for `count` lags from `first`.
  using Blocks = std::function<Matrix(Index first, Index count)>;

  Stationary(Blocks blocks, Index variables, Index lags, const ConstView& observation,
             const ConstView& sensor_cov);

  static Blocks table_of(const ConstView& autocov);

  // ½ (|k+1|ᵖ - 2 kᵖ + |k-1|ᵖ), which cancels at long lags unless it is summed as a series.
  static Matrix fractional_correlations(double power, Index first, Index count);

  void require_lags(Index needed, const char* request) const;

  // As many lags as take a few milliseconds. Windows that reach further are checked when solved.
  void require_semidefinite(const ConstView& autocov) const;

  LaggedMoments moments_;
  Index lags_;
  Vector variances_;  // of x
  double precision_ = kEpsilon;
};

}  // namespace gaussib
