// The options of solve() and solve_batch().
#pragma once

#include "dense/dense.hpp"
#include "results/batch.hpp"

namespace gaussib {

struct Options : Policy {
  /// Keep only this many leading modes. A request that needs a further one is refused.
  Index modes = kAllModes;

  /// The relative error of the covariances' entries, if it is larger than that of their type.
  double precision = kEpsilon;

  void validate() const {
    if (modes < 1) refuse("modes must be at least 1; found ", modes);
    if (threads < 0) refuse("threads must be at least 1, or 0 for the default; found ", threads);
  }
};

}  // namespace gaussib
