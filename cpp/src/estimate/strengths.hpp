// Which of a sample's modes are kept, how strong they really are, and how sure that is.
#pragma once

#include <vector>

#include "estimate/significance.hpp"

namespace gaussib::estimator {

/// Works in nats, and in z² for z = atanh ρ.
class Strengths {
 public:
  Strengths(const Problem& problem, const Folds& folds, const CrossValidation& cv);

  struct Kept {
    Index number;  // among the sample's modes
    double nats;   // infinite where the windows repeat each other
  };

  /// Strongest first.
  const std::vector<Kept>& kept() const { return kept_; }

  /// All but the sample's correlations, the windows and the trials' means.
  void write(Evidence& evidence) const;

 private:
  Spectrum sample() const { return cv_.whole->spectrum(0); }
  void keep_passed_modes();
  void keep_pool();
  void refine_total();
  Matrix deviations() const;
  void write_errors(Evidence& evidence) const;

  const Problem& problem_;
  const Folds& folds_;
  const CrossValidation& cv_;
  Significance tests_;
  Column shares_;
  Pool pool_;
  bool keeps_pool_ = false;
  double leaked_ = 0;          // the Σ ρ² that the passed modes lose to the others
  double jackknife_leak_ = 0;  // the nats of that loss that the jackknife does not see
  double heldout_nats_ = 0;
  double refinement_ = 0;  // what the jackknife added
  std::vector<Kept> kept_;
};

}  // namespace gaussib::estimator
