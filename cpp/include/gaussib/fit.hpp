// The bottleneck of a recording, and the evidence that it rests on. docs/estimator.md derives it.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "gaussib/batch.hpp"

namespace gaussib {

/// How Moments::bottleneck() estimates.
struct FitOptions {
  /// Keep only the modes that hold on held-out windows, and undo their inflation. Otherwise the
  /// result is the textbook estimate.
  bool correct = true;

  /// Keep only this many leading modes. A request that needs a further one is refused.
  Index modes = kAllModes;

  /// From 0 to below 1: the share of every correlation that is taken off before solving. It allows
  /// fewer windows than variables.
  double shrinkage = 0;

  /// A shorter past or future than was accumulated, on the same windows; 0 for all of it.
  Index past = 0;
  Index future = 0;

  /// As in Policy.
  int threads = 0;

  /// Treat X and Y as if each channel also held white noise of this share of its variance. That
  /// bounds the information in a filtered series.
  double noise_floor = 0;

  /// If you took the mean of every L samples off the series, such as that of each trial, give 1/L.
  /// That makes neighbouring samples correlate by -1/L, which the correction then undoes.
  double centring = 0;

  /// For messages: the names of the series' channels and of the target's, if they have any.
  std::vector<std::string> names{};
  std::vector<std::string> target_names{};
};

/// What was held out of each fold's training.
enum class HeldOut : std::uint8_t {
  nothing,  ///< The estimate is not corrected.
  time,     ///< A stretch of time, with a gap on each side.
  rows,     ///< Runs of paired samples from all along the table, since they have no memory.
  trials,   ///< Whole trials.
  groups,   ///< Whole groups of trials.
};

/// What a recording's bottleneck rests on. The sample's modes are numbered from the strongest.
struct Evidence {
  Index windows = 0;
  HeldOut held_out = HeldOut::nothing;

  /// The textbook estimates, which are inflated.
  std::vector<double> sample_correlations;

  /// For each of the leading modes, which are tested one by one: its correlation on windows that it
  /// was not fitted to, the standard error of that, and the chance that noise would do as well.
  std::vector<double> heldout_correlations;
  std::vector<double> heldout_errors;
  std::vector<double> p_values;

  /// The same chance for all the modes that did not pass alone, taken together, and whether that
  /// kept them. It is 1 if there are none.
  double pooled_p_value = 1;
  bool keeps_pooled = false;

  /// The bits that the kept modes showed on held-out windows.
  double heldout_information = 0;

  /// For each kept mode: its number among the sample's, and the share of its variance that lies in
  /// the differences between the trials' means.
  std::vector<Index> kept;
  std::vector<double> between_trials;

  /// The recording's independent parts: blocks of time or of trials, or groups. If they differ in
  /// size, they are worth only `effective_parts`.
  Index parts = 0;
  double effective_parts = 0;

  /// Column-major, parts x sample modes: D, where DᵀD is the covariance of the estimates of
  /// (atanh ρ)².
  std::vector<double> deviations;

  /// In bits: the standard error of the information, what the modes that were not kept may hold,
  /// and the standard error of the two together.
  double information_error = 0;
  double left_out_information = 0;
  double total_error = 0;

  /// Of each channel of the series.
  std::vector<double> channel_means;
  std::vector<double> channel_variances;
};

/// From `low` to `high`.
struct Interval {
  double low = 0;
  double high = 0;
};

/// As Fit::information_interval(), around `information`.
GAUSSIB_API Interval information_interval(const Evidence& evidence, double information,
                                          double level);

/// A Bottleneck that was estimated from a recording. If it is corrected, it holds only the modes
/// that can be told from noise, which may be none.
class Fit : public Bottleneck {
 public:
  /// For the library's own use.
  Fit(const Batch& batch, Evidence evidence)
      : Bottleneck(batch[0]), batch_(batch), evidence_(std::move(evidence)) {}

  /// The same as a batch of one.
  const Batch& batch() const { return batch_; }

  const Evidence& evidence() const { return evidence_; }

  /// Parts of the evidence, the lists as Eigen vectors.
  Index windows() const { return evidence_.windows; }
  ConstVectorMap sample_correlations() const { return mapped(evidence_.sample_correlations); }
  ConstVectorMap heldout_correlations() const { return mapped(evidence_.heldout_correlations); }
  ConstVectorMap heldout_errors() const { return mapped(evidence_.heldout_errors); }
  double heldout_information() const { return evidence_.heldout_information; }

  /// A confidence interval for the information of a corrected fit, in bits. Its upper end allows
  /// for the modes that were not kept.
  Interval information_interval(double level = 0.95) const {
    return gaussib::information_interval(evidence_, information(), level);
  }

 private:
  static ConstVectorMap mapped(const std::vector<double>& values) {
    return {values.data(), static_cast<Index>(values.size())};
  }

  Batch batch_;
  Evidence evidence_;
};

}  // namespace gaussib
