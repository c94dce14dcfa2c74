// Where any code T = H X + ξ lies on the information plane. With ξ scaled to unit covariance,
//
//   rate      = ½ log₂ det(H Σx Hᵀ + I)                                                 [S1, eq. 7]
//   relevance = rate - ½ log₂ det(H Σx|y Hᵀ + I)
//
// So rate - β relevance is half the objective in [Poster, "Analytical Results"], whose second
// covariance is Σx|y. modes.hpp gives the references.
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

inline constexpr Score kFailedScore{kNaN, kNaN, kNaN};

double efficiency_of(const Spectrum& spectrum, double rate, double relevance);

/// For an encoder of k x `cols` and a noise covariance of noise_rows x noise_cols, on n variables.
void require_scorable(Index n, Index k, Index cols, Index noise_rows, Index noise_cols);

/// Scores T = columnsᵀ X + ξ, whose sizes are scorable. An empty `noise` stands for the identity.
Score score_code(const Source& source, Index problem, const ConstView& columns,
                 const ConstView& noise);

/// The g at which T = g columnsᵀ X + ξ, with unit noise, has this rate.
double gain_for_rate(const Source& source, Index problem, const ConstView& columns, double rate);

/// The score of a code at that gain, from its covariance without the noise and the same given Y.
Score score_at_rate(const ConstView& signal, const ConstView& conditional, double rate,
                    const Spectrum& spectrum);

/// Scores T = g columnsᵀ X + ξ, with unit noise, at the gain g that gives each rate.
void score_at_rates(const Source& source, Index problem, const ConstView& columns,
                    const ConstVectorView& rates, Score* out);

}  // namespace gaussib
