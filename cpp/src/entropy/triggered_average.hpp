// The mean window before a spike. Unlike Moments, it needs no covariance of the windows.
#pragma once

#include <vector>

#include "runtime/matrix.hpp"

namespace gaussib {

struct TriggeredAverage {
  double windows;
  Vector spikes;    // of each cell, in those windows
  Matrix averages;  // (past channels) x cells, newest sample first, less the overall mean
};

/// Over the windows of `past` samples of each trial, paired with the counts `lag` bins after their
/// newest sample. Trials are time x channels and time x cells. Windows with NaN are left out.
TriggeredAverage triggered_average(const std::vector<StackView>& stimuli,
                                   const std::vector<StackView>& counts, Index past, Index lag);

}  // namespace gaussib
