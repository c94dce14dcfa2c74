// The question that is put to a process: how much of its past, and what to predict.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

#include "dense/options.hpp"
#include "linalg/products.hpp"

namespace gaussib {

/// The length of an infinite window.
inline constexpr Index kForever = std::numeric_limits<Index>::max();

inline constexpr Index kLongestWindow = static_cast<Index>(0x1p40);

/// Channels that read a process: signal x + sensor ε, for its hidden x and its sensor noise ε.
struct Readout {
  Matrix signal;
  Matrix sensor;

  Index channels() const { return signal.rows(); }

  /// The observation z = C x + ε itself.
  static Readout observing(const ConstView& observation);
};

/// Refuses weights on variables of these variances if a row's variance would leave double's range.
template <class Weights, class Variances>
void require_in_range(const Weights& weights, const Variances& variances, const char* name) {
  for (Index i = 0; i < weights.rows(); ++i) {
    double deviation = 0;
    bool varies = false;
    for (Index j = 0; j < weights.cols(); ++j) {
      if (weights(i, j) == 0 || !(variances[j] > 0)) continue;
      varies = true;
      deviation += std::abs(weights(i, j)) * std::sqrt(variances[j]);
    }
    if (!varies || (deviation > 1e-150 && deviation < 1e150)) continue;
    refuse("row ", i, " of ", name, " has a standard deviation of about ", deviation,
           "; use units in which it lies between 1e-150 and 1e150");
  }
}

/// What the future window holds. By default it is the observation, with its sensor noise.
struct Predicted {
  enum class Kind : std::uint8_t { observation, signal, state, channel, weights };

  Kind kind = Kind::observation;
  Index index = 0;
  Matrix matrix;

  /// C x, without sensor noise.
  static Predicted signal() { return {Kind::signal, 0, {}}; }

  /// x
  static Predicted state() { return {Kind::state, 0, {}}; }

  /// One channel of the observation, with its sensor noise.
  static Predicted channel(Index index) { return {Kind::channel, index, {}}; }

  /// matrix x
  static Predicted weights(Matrix matrix) { return {Kind::weights, 0, std::move(matrix)}; }

  Readout readout(const ConstView& observation) const;
};

/// X is (z[t], ..., z[t - past + 1]) and Y is the target from t + lag to t + lag + future - 1.
struct Horizon {
  Index past = 1;
  Index future = 1;
  Index lag = 1;
  Predicted target{};

  void validate() const;
};

/// A checked covariance's root: cov = root rootᵀ, with one column for each independent variable.
Matrix covariance_root(const ConstView& cov, const char* name, double precision);

}  // namespace gaussib
