// The modes of a recording, and what those of each fold's training come to in its held-out blocks.
#pragma once

#include <memory>

#include "estimate/folds.hpp"
#include "estimate/mode_pairs.hpp"

namespace gaussib::estimator {

using Table = Eigen::ArrayXXd;  // blocks x modes
using Column = Eigen::ArrayXd;  // a number for each block

/// Row b speaks of block b, and of the modes that were found without its fold. Column i is the one
/// of them that matches mode i of the whole. Its projections p = vᵀ X and q = wᵀ Y have zero mean
/// and unit variance in training.
struct CrossValidation {
  CrossValidation(const Problem& problem, const Folds& folds);

  Index tested() const { return trained.cols(); }

  /// The whole recording's solution, and its modes that are tested one by one.
  std::unique_ptr<PairedSource> whole;
  ModePairs pairs;

  Table trained;  // z = atanh ρ in training
  Table mean_p;
  Table mean_q;
  Table var_p;  // These three are about the block's own means.
  Table var_q;
  Table cov_pq;

  /// The same for the further modes together.
  Column further_scores;   // Σ ρ pq, about the training's means
  Column further_squares;  // Σ ρ² in training
  Column further_nats;     // their information there

  Column loudness;           // the block's variance, over that of the training
  double mean_loudness = 0;  // of the blocks, by their shares
  Column training;           // how many windows that is worth
  Column usage;              // the block's mean share in all the trainings
};

}  // namespace gaussib::estimator
