// Checks of a solved problem that was read from outside, at the cost of one pass over it.
#pragma once

#include <algorithm>
#include <cmath>

#include "dense/stored.hpp"

namespace gaussib {

/// Refuses what no solver would have written. With `may_fail`, a problem may be NaN.
void require_sound(const StoredSource& source, Index problem, bool may_fail);

}  // namespace gaussib
