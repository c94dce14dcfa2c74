// From a recording's summary to its bottleneck. docs/estimator.md derives the correction:
//
//   problem           the covariances, under the options
//   folds             which blocks are held out together
//   cross_validation  each fold's modes, and what they come to in its blocks
//   significance      which of them can be told from noise
//   strengths         how strong those are, and the errors of that
//   corrected         the Gaussian that has just those modes
#pragma once

#include "gaussib/fit.hpp"
#include "moments/summary.hpp"

namespace gaussib {

/// A batch of one, and its evidence.
Batch estimate(const Summary& summary, const FitOptions& options, Evidence& evidence);

}  // namespace gaussib
