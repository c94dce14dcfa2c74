// Reading a caller's covariance matrix.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "gaussib/support/errors.hpp"
#include "gaussib/support/parallel.hpp"

namespace gaussib::linalg {

inline constexpr double kFloatEpsilon = std::numeric_limits<float>::epsilon();

inline void require_finite(const StridedMap& a, const char* name) {
  for (Index i = 0; i < a.rows(); ++i) {
    for (Index j = 0; j < a.cols(); ++j) {
      if (std::isfinite(a(i, j))) continue;
      refuse(name, " must be finite; found ", a(i, j), " at [", i, ", ", j, "]");
    }
  }
}

/// Writes the standard deviations, and the mean of cov and its transpose into the lower triangle.
/// Refuses NaN, infinity, a negative variance, and correlations asymmetric beyond `tolerance`.
inline void read_covariance(const StridedMap& cov, const char* name, double tolerance,
                            VectorView deviations, View lower, int threads = 1) {
  constexpr Index kTile = 8;
  const Index n = cov.rows();
  for (Index i = 0; i < n; ++i) {
    if (cov(i, i) < 0) {
      refuse(name, " is not positive semidefinite: variable ", i, " has variance ", cov(i, i));
    }
    deviations[i] = std::sqrt(cov(i, i));
  }
  const auto read_strip = [&](Index first) {
    for (Index top = first; top < n; top += 4 * kTile) {
      for (Index j = first; j < std::min(n, first + kTile); ++j) {
        const double allowed = tolerance * deviations[j];
        for (Index i = std::max(top, j); i < std::min(n, top + 4 * kTile); ++i) {
          const double difference = cov(j, i) - cov(i, j);
          lower(i, j) = cov(i, j) + 0.5 * difference;
          if (std::abs(difference) <= allowed * deviations[i]) continue;
          require_finite(cov, name);
          refuse(name, " must be symmetric; found ", cov(j, i), " at [", j, ", ", i, "] and ",
                 cov(i, j), " at [", i, ", ", j, "]");
        }
      }
    }
  };
  const Index chunk = round_up(chunk_size(static_cast<double>(n)), kTile);
  parallel_for(n, chunk, threads, [&](Index begin, Index end) {
    for (Index first = begin; first < end; first += kTile) read_strip(first);
  });
}

}  // namespace gaussib::linalg
