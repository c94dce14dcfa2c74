// What the ready-made processes share.
#pragma once

#include <cmath>
#include <cstdint>
#include <utility>

#include "state_space/parameters.hpp"

namespace gaussib {

namespace detail {

inline StackView number(const double& value) { return StackView::packed(&value, 1, 1, {}); }

/// Each variance times the identity, stored in `values`.
StackView sensor_noise(const StackView& variance, Index channels, Matrix& values);

}  // namespace detail

}  // namespace gaussib
