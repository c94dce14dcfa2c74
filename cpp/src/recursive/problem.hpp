// What a RecursiveProblem holds.
#pragma once

#include "gaussib/filters.hpp"
#include "recursive/covariances.hpp"

namespace gaussib {

struct RecursiveProblem::State {
  StateSpace process;
  Horizon horizon;
  Index outputs;
  recursive::Input input{process, horizon};
  Bottleneck bound = process.bottleneck(horizon);

  /// Refuses a code whose every score would take more than about a second.
  void require_size(Index states) const;

  /// Those of a filter with unit noise, which is refused if it does not fit the process.
  recursive::Covariances covariances_of(const RecursiveFilter& filter) const;
};

}  // namespace gaussib
