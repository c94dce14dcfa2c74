// The distributions that the estimator needs, and Fisher's scale z = atanh ρ.
#pragma once

#include "theory/modes.hpp"

namespace gaussib::estimator {

/// The chance that Student's t with any positive degrees of freedom exceeds `t`.
double student_tail(double t, double degrees);

/// The t that is exceeded with this chance, which is at most ½.
double student_quantile(double chance, double degrees);

/// By how many nats the information of the k leading modes is too high on average, if they are
/// strong and come from `windows` independent ones of n and m variables. It follows from the mean
/// log-determinant of a Wishart matrix, and is exact for k = min(n, m).
double independent_bias(Index k, Index n, Index m, double windows);

/// Large but finite at ρ = ±1.
double fisher(double correlation);
double fisher(const Mode& mode);

/// The information in nats, log cosh z, from z². It is odd, so an estimate of z² may be negative.
double nats_of(double square);

/// The derivative of that, for z² >= 0.
double nats_slope(double square);

Mode mode_of_nats(double nats);

}  // namespace gaussib::estimator
