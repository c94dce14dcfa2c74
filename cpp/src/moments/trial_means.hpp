// How much the trials' means differ, by which to tell a mode that lives in those differences.
#pragma once

#include "moments/archive.hpp"
#include "moments/trial.hpp"

namespace gaussib {

/// The weighted covariance of the series' means over the trials, updated as in Chan, Golub and
/// LeVeque (1983). It allocates only when constructed.
class TrialMeans {
 public:
  /// A trial's mean is that of the newest samples of X in its first so many windows. A baseline
  /// shows there as well as in all of them.
  static constexpr Index kMostWindows = 4096;

  /// With no channels, it ignores what it is given.
  TrialMeans(Index channels, const Windows& windows);

  void clear();

  /// Continues the open trial.
  void add(const Run& run);
  void end_trial();

  /// Ends the open trial. The other's open trial can then be continued.
  void append(const TrialMeans& other);

  /// The variance across trials of the mean of vᵀ X, for each column v.
  Vector variances(const ConstView& vectors) const;

  void transfer(Archive& archive);

 private:
  void pool(const ConstVectorView& mean, double weight);

  Index newest_row_;
  double weight_ = 0;  // of the trials that have ended
  Vector mean_;
  Matrix scatter_;  // Σ weight (trial's mean - mean_)², in the lower triangle
  Index open_windows_ = 0;
  double open_weight_ = 0;
  Vector open_sum_;
  Matrix work_;
};

}  // namespace gaussib
