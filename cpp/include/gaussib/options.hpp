// The options of every call that solves.
#pragma once

#include <cstdint>
#include <limits>

#include "gaussib/matrix.hpp"

namespace gaussib {

/// What becomes of a bad problem in a batch: an exception that names it, or NaN in its results.
enum class Errors : std::uint8_t { raise, nan };

/// How a call runs. A result keeps it for what is computed later.
struct Policy {
  Errors errors = Errors::raise;

  /// The most threads to use. 0 takes the CPUs that the process may use, capped by its cgroup and
  /// by OMP_NUM_THREADS. Inside a parallel loop of your own, 1 is usually fastest.
  int threads = 0;
};

/// The number of modes that leaves none out.
inline constexpr Index kAllModes = std::numeric_limits<Index>::max();

/// The policy, and what to solve for.
struct GAUSSIB_API Options : Policy {
  /// Keep only this many leading modes, which for a large problem costs far less. A request that
  /// needs a further one is refused.
  Index modes = kAllModes;

  /// The relative error of the covariances' entries, if it is larger than that of their type. It
  /// decides which variables count as combinations of the others.
  double precision = kEpsilon;

  /// Refuses values that mean nothing. Every call that takes options does this.
  void validate() const;
};

}  // namespace gaussib
