// The modes' strengths, from which the whole information curve follows.
#pragma once

#include <cmath>

#include "runtime/matrix.hpp"

namespace gaussib {

/// λ = 1 - ρ². Both are kept, because either loses its digits when computed from the other.
struct Mode {
  double correlation = 0;
  double eigenvalue = 1;

  double squared_correlation() const { return correlation * correlation; }

  /// λ / ρ²: the critical β less one.
  double threshold() const { return eigenvalue / squared_correlation(); }
  double critical_beta() const { return 1 + threshold(); }

  /// -½ log₂ λ
  double information() const {
    const double log = eigenvalue < 0.9 ? std::log(eigenvalue) : std::log1p(-squared_correlation());
    return -0.5 / kLn2 * log + 0.0;
  }
};

/// A view of one problem's modes, most informative first. A failed problem's values are NaN.
struct Spectrum {
  const double* correlations = nullptr;
  const double* eigenvalues = nullptr;
  Index count = 0;
  Mode next;  // The first mode left out by `modes=`, or a stronger stand-in for it.

  Mode operator[](Index i) const {
    return i < count ? Mode{correlations[i], eigenvalues[i]} : i == count ? next : Mode{};
  }

  bool failed() const { return count > 0 && std::isnan(correlations[0]); }
  bool truncated() const { return next.correlation > 0; }

  /// The bits that these modes hold: I(X;Y) unless truncated.
  double information() const {
    constexpr double kLargestFactor = 1e100;
    double bits = 0;
    double excess = 0;  // Π 1/λ - 1 of the modes not yet in `bits`, which saves their logarithms
    for (Index i = 0; i < count; ++i) {
      const double ratio = correlations[i] * correlations[i] / eigenvalues[i];
      if (ratio < kLargestFactor && excess < kLargestFactor) {
        excess = excess * (1 + ratio) + ratio;
      } else {
        bits += (*this)[i].information();
      }
    }
    return bits + 0.5 / kLn2 * (excess < 0.1 ? std::log1p(excess) : std::log(1 + excess));
  }
};

}  // namespace gaussib
