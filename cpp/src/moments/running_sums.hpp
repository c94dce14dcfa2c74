// The exact covariance of a recording's windows, without forming them: streamed and mergeable.
#pragma once

#include <vector>

#include "moments/history.hpp"
#include "moments/plan.hpp"

namespace gaussib {

struct WindowCounts {
  Index used = 0;
  Index dropped = 0;  // since they touch a gap
};

/// NaN in a series is a gap. No window crosses from one trial to the next. ScreenedSums has checked
/// whatever comes here.
class RunningSums {
 public:
  RunningSums(const Stacking& windows, Index blocks);

  const Summary& summary() const { return summary_; }
  WindowCounts counts() const { return {summary_.windows(), summary_.notes.dropped}; }

  /// What they would be if the last trial went on by this chunk.
  WindowCounts counts_after(const Trial& chunk) const;

  /// Of the trial that can be extended.
  Index open_length() const { return history_.length(); }
  double open_weight() const { return history_.weight(); }

  /// The longest chunk that is summed without allocating.
  Index room() const { return history_.room(); }

  static void require_labels(double weight, Index group);

  /// Remembers if samples came as floats.
  void note_type(const Trial& trial);

  /// The next sample starts a new trial, of this weight and group.
  void end_trial(double next_weight = 1, Index next_group = kOwnGroup);

  /// Forgets everything, without allocating.
  void clear();

  /// Trials that follow one another. The last can be extended.
  void add_trials(const std::vector<Trial>& trials, int threads = 0);

  /// Trials on one clock, such as patches of a movie, which are not independent of each other. So
  /// each is cut into the same stretches of time.
  void add_simultaneous(const std::vector<Trial>& trials, int threads = 0);

  /// The chunk takes the weight of the trial that it continues.
  void extend_trial(Trial chunk, int threads = 0);

  /// As if the other's trials had been added here. Its last trial can be extended. If its first
  /// `continues` our last, it must start with the samples that share a window with what follows.
  void append(const RunningSums& other, bool continues = false);

  WindowCovariances covariances() const { return summary_.covariances(stacking().windows()); }

  /// To read, call it on a new object.
  void transfer(Archive& archive);

 private:
  const Stacking& stacking() const { return summary_.stacking(); }

  // Whether a gap may lie in the samples that were held. A window with a long lag is not searched.
  bool spoils_next_window(const Trial& seam) const;

  template <class Use>
  void visit_runs(const Trial& trial, bool has_gaps, const Use& use) {
    if (trial.weight == 0) return;
    summary_.notes.dropped += stacking().windows().count_in(trial.series.length);
    for_each_run(trial, stacking().windows(), has_gaps, [&](const Run& run) {
      summary_.notes.dropped -= run.count;
      use(run);
    });
  }

  void count_trials(const std::vector<Trial>& trials);

  void sum_without_allocating(const Run& run);

  Summary summary_;
  History history_;
  LaggedProducts products_;
};

}  // namespace gaussib
