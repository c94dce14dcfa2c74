// Which samples of a recording make a window.
#pragma once

#include <algorithm>

#include "gaussib/matrix.hpp"

namespace gaussib {

/// X = (z[t], ..., z[t - past + 1]) and Y = (w[t + lag], ..., w[t + lag + future - 1]), where the
/// target w is the series z itself unless another is given. Paired samples are {1, 1, 0}.
struct Windows {
  Index past = 1;
  Index future = 1;
  Index lag = 1;

  /// The rows at which X and Y start, counted from the window's first.
  Index first_x() const { return std::max<Index>(1 - past - lag, 0); }
  Index first_y() const { return first_x() + past - 1 + lag; }

  /// The samples from a window's first to its last.
  Index span() const { return std::max(first_x() + past, first_y() + future); }

  /// How many windows fit in `length` samples.
  Index count_in(Index length) const { return std::max<Index>(length - span() + 1, 0); }
};

/// A group, such as a subject, is any number from 0 that its trials share. This stands for none.
inline constexpr Index kOwnGroup = -1;

}  // namespace gaussib
