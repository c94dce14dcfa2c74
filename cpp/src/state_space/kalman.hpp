// The steady-state Kalman filter, which holds all that the infinite past says of the future.
#pragma once

#include "state_space/stretch.hpp"

namespace gaussib {

/// E[x[t] | z[t], z[t-1], ...] = estimate[t] = feedback estimate[t-1] + gain z[t].
struct Kalman {
  Matrix gain;
  Matrix feedback;
  Matrix estimate_cov;
  Matrix error_cov;
};

Kalman kalman_filter(const LinearModel& model, Index problem);

}  // namespace gaussib
