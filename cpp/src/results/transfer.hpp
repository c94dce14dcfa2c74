// How well the code that is optimal for one problem serves another.
#pragma once

#include <algorithm>
#include <cmath>

#include "results/batch_encoder.hpp"

namespace gaussib {

/// Scores each optimal encoder of `designed_for` on each problem of `used_on`, with its gain
/// changed so that it keeps `rate` bits there too. `out` has a row of used_on.size() for each
/// encoder.
void transfer(const Batch& designed_for, const Batch& used_on, double rate, Score* out);

}  // namespace gaussib
