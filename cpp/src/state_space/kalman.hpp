// The steady-state Kalman filter, which holds all that the infinite past says of the future.
#pragma once

#include "state_space/doubling.hpp"

namespace gaussib {

Kalman kalman_filter(const LinearModel& model, Index problem);

}  // namespace gaussib
