// Reading a caller's covariance matrix.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "runtime/errors.hpp"
#include "runtime/lanes.hpp"
#include "runtime/parallel.hpp"

namespace gaussib::linalg {

struct Symmetrising {
  const double* from;
  Index down;  // the steps between the rows and the columns of `from`
  Index across;
  Index size;
  const double* deviations;
  double tolerance;  // in units of correlation
  double* to;
  Index stride;
};

}  // namespace gaussib::linalg

#define GAUSSIB_KERNEL "linalg/read_covariance.inl"
#include "runtime/each_target.hpp"

namespace gaussib::linalg {

void require_finite(const StridedMap& a, const char* name);

/// Writes the standard deviations, and the mean of cov and its transpose into the lower triangle.
/// Refuses NaN, infinity, a negative variance, and correlations asymmetric beyond `tolerance`.
void read_covariance(const StridedMap& cov, const char* name, double tolerance,
                     VectorView deviations, View lower, int threads = 1);

}  // namespace gaussib::linalg
