// How the variables of X relate to a series.
#pragma once

#include "runtime/matrix.hpp"

namespace gaussib {

/// X is `past` samples of the series, newest first: index = age * channels + channel.
struct Layout {
  Index past = 1;
  Vector mean_x;  // Empty means zero.
  Vector mean_y;
};

/// Without a layout, X is one sample and nothing has a mean.
inline const Layout& layout_or_plain(const Layout* given) {
  static const Layout plain;
  return given != nullptr ? *given : plain;
}

}  // namespace gaussib
