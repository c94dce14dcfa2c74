// The covariances of a stationary process's windows, from its covariances at each lag.
#pragma once

#include <algorithm>
#include <functional>
#include <utility>

#include "linalg/toeplitz.hpp"
#include "state_space/horizon.hpp"
#include "theory/source.hpp"

namespace gaussib {

/// The second moments of one process z = C x + ε.
struct LaggedMoments {
  /// a E[x[t+k] x[t]ᵀ] bᵀ side by side, for `count` lags k from `first` >= 0.
  std::function<Matrix(const Matrix& a, const Matrix& b, Index first, Index count)> hidden;
  Matrix observation;
  Matrix sensor_cov;

  /// E[a[t+k] b[t]ᵀ] side by side, for `count` lags k from `first` >= 0.
  Matrix lagged(const Readout& a, const Readout& b, Index first, Index count) const;

  /// The covariance of `down` samples of a, oldest first, with `across` of b that start `lead`
  /// samples earlier.
  linalg::BlockToeplitz windows(const Readout& a, Index down, const Readout& b, Index across,
                                Index lead) const;

  Readout observed() const { return Readout::observing(observation); }

  /// E[a[t+k] a[t]ᵀ] side by side, for k < lags.
  Matrix autocov(const Readout& a, Index lags) const;

 private:
  static void require_room(Index lags, Index entries);
};

/// Σx, Σy and Σyx for finite windows. X is oldest first here, which makes all three Toeplitz.
struct LaggedWindows {
  LaggedMoments moments;
  Horizon horizon;
  Readout input = moments.observed();
  Readout target = readout_of(horizon.target, moments.observation);

  linalg::BlockToeplitz x() const;

  linalg::BlockToeplitz y() const;

  linalg::BlockToeplitz yx() const;

  linalg::BlockToeplitz xy() const;

  /// The first three with X newest first, as plain matrices.
  void write_x(const View& out) const;

  void write_y(const View& out) const { y().write(out); }

  void write_yx(const View& out) const;
};

/// A source that serves its covariances from the lags, and forms them only on request.
class WindowSource : public Source {
 public:
  void cov_x(Index problem, View out) const override { covariances(problem).write_x(out); }
  void cov_y(Index problem, View out) const override { covariances(problem).write_y(out); }
  void cov_yx(Index problem, View out) const override { covariances(problem).write_yx(out); }

  void times_cov_x(Index problem, const ConstView& b, View out) const override;

  void times_cov_yx(Index problem, const ConstView& b, View out) const override;

 protected:
  virtual LaggedWindows covariances(Index problem) const = 0;

  static void times_newest_first(const linalg::BlockToeplitz& a, Matrix b, const View& out);
};

/// Applies the sign rule to filters over whole windows, given each channel's variance.
void orient_filters(View filters, const Vector& variances);

}  // namespace gaussib
