// Where any linear encoder with Gaussian noise lies on the information plane.
#pragma once

#include <algorithm>
#include <cmath>

#include "linalg/log_determinant.hpp"
#include "linalg/read_covariance.hpp"
#include "runtime/memory.hpp"
#include "runtime/parallel.hpp"
#include "theory/point.hpp"
#include "theory/source.hpp"

namespace gaussib {

struct Score {
  double rate;        // I(X;T) in bits
  double relevance;   // I(T;Y) in bits
  double efficiency;  // the relevance over the optimum's at the same rate; 1 if that is 0
};

double efficiency_of(const Spectrum& spectrum, double rate, double relevance);

/// For an encoder of k x `cols` and a noise covariance of noise_rows x noise_cols, on n variables.
void require_scorable(Index n, Index k, Index cols, Index noise_rows, Index noise_cols);

/// Scores T = columnsᵀ X + ξ, whose sizes are scorable. An empty `noise` stands for the identity.
Score score_code(const Source& source, Index problem, const ConstView& columns,
                 const ConstView& noise);

/// Scores T = g columnsᵀ X + ξ, with unit noise, at each gain g.
void score_gains(const Source& source, Index problem, const ConstView& columns,
                 const ConstVectorMap& gains, Score* out);

}  // namespace gaussib
