// A Horizon's two windows as readings of a process.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

#include "dense/solve.hpp"
#include "gaussib/processes.hpp"
#include "linalg/products.hpp"

namespace gaussib {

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

/// The channels that a target stands for.
Readout readout_of(const Predicted& target, const ConstView& observation);

}  // namespace gaussib
