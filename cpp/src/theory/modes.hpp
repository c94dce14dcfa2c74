// The eigenproblem of the Gaussian bottleneck, from which all else follows:
//
//   Σx|y v = λ Σx v,   Σx|y = Σx - Σxy Σy⁻¹ Σyx,   vᵀ Σx v = 1                          [S1, eq. 2]
//
// Σx|y, the covariance of X given Y, is a Schur complement. No route forms it, since it cancels.
// With Σx = Lx Lxᵀ and Σy = Ly Lyᵀ, the singular values of M = Lx⁻¹ Σxy Ly⁻ᵀ are the canonical
// correlations ρ, and λ = 1 - ρ². For M's left singular vector u, v = Lx⁻ᵀ u. A Source (source.hpp)
// solves that as cheaply as its structure allows; dense/whitened.hpp does it as written.
//
// This folder cites:
//   [S1]      Sachdeva, Mora, Walczak and Palmer (2021), S1 Text, "Computing the optimal
//             representation for jointly Gaussian past-future distributions". It restates Chechik,
//             Globerson, Tishby and Weiss, "Information Bottleneck for Gaussian Variables".
//   [Poster]  McIntosh, "Learning Predictive Filters".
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

  /// 1 / (1 - λ), above which the mode is active. [S1, eq. 4; Poster, below H*]
  double critical_beta() const { return 1 + threshold(); }

  /// -½ log₂ λ: what the mode adds to I(X;Y).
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
