// How the variables of X relate to a series.
#pragma once

#include "gaussib/support/matrix.hpp"

namespace gaussib {

/// X is `past` samples of the series, newest first: index = age * channels + channel.
struct Layout {
  Index past = 1;
  Vector mean_x;  // Empty means zero.
  Vector mean_y;
};

}  // namespace gaussib
