#include "moments/running_sums.hpp"

namespace gaussib {

RunningSums::RunningSums(const Stacking& windows, Index blocks)
    : summary_(windows, blocks), history_(windows), products_(windows, history_.room()) {}

WindowCounts RunningSums::counts_after(const Trial& chunk) const {
  WindowCounts after = counts();
  History history = history_;
  const Windows& windows = stacking().windows();
  for (Index first = 0; first < chunk.series.length && open_weight() > 0; first += room()) {
    const Index count = std::min(room(), chunk.series.length - first);
    const Trial seam = history.append(chunk.rows(first, count), count);
    after.dropped += windows.count_in(seam.series.length);
    for_each_run(seam, windows, spoils_next_window(seam), [&](const Run& run) {
      after.used += run.count;
      after.dropped -= run.count;
    });
  }
  return after;
}

void RunningSums::end_trial(double next_weight, Index next_group) {
  summary_.notes.trials += history_.length() > 0 ? 1 : 0;
  history_.clear(next_weight);
  summary_.start_trial(next_group);
}

void RunningSums::clear() {
  summary_.clear();
  history_.clear();
}

void RunningSums::add_trials(const std::vector<Trial>& trials, int threads) {
  if (trials.empty()) return;
  count_trials(trials);
  Plan plan(summary_);
  for (const Trial& trial : trials) {
    summary_.start_trial(trial.group);
    visit_runs(trial, trial.has_gaps, [&](const Run& run) { plan.add(run); });
  }
  plan.run(threads);
  history_.restart(trials.back(), trials.back().series.length);
  --summary_.notes.trials;
}

void RunningSums::add_simultaneous(const std::vector<Trial>& trials, int threads) {
  count_trials(trials);
  Plan plan(summary_);
  for (const Trial& trial : trials) {
    visit_runs(trial, trial.has_gaps, [&](const Run& run) { plan.add_in_time(run); });
    summary_.start_trial(kOwnGroup);
  }
  summary_.notes.simultaneous_trials += static_cast<Index>(trials.size());
  plan.run(threads);
}

void RunningSums::extend_trial(Trial chunk, int threads) {
  chunk.weight = history_.weight();
  const Index before = history_.length();
  note_type(chunk);
  const Index length = chunk.series.length;
  const bool is_short = length <= history_.room();
  const Trial seam = history_.append(chunk, is_short ? length : stacking().windows().span() - 1);
  const bool seam_has_gaps = chunk.has_gaps || spoils_next_window(seam);
  visit_runs(seam, seam_has_gaps, [&](Run run) { sum_without_allocating(run); });
  if (is_short) return;
  Plan plan(summary_);
  visit_runs(chunk, chunk.has_gaps, [&](const Run& run) { plan.add(run); });
  history_.clear();  // If the sum is interrupted, the trial ends there.
  plan.run(threads);
  history_.restart(chunk, before + length);
}

void RunningSums::append(const RunningSums& other, bool continues) {
  summary_.append(other.summary_, continues);
  if (history_.length() > 0 && !continues) ++summary_.notes.trials;
  history_ = other.history_;
}

void RunningSums::transfer(Archive& archive) {
  summary_.transfer(archive);
  history_.transfer(archive);
}

void RunningSums::require_labels(double weight, Index group) {
  if (group < kOwnGroup || group > Archive::kLargestCount) {
    refuse("a group must be a number from 0 to 2^53; found ", group);
  }
  if (weight == 0 || (weight >= 1e-100 && weight <= 1e100)) return;
  refuse("weights must be 0, or from 1e-100 to 1e100; found ", weight);
}

bool RunningSums::spoils_next_window(const Trial& seam) const {
  const Windows& windows = stacking().windows();
  const Index count = windows.count_in(seam.series.length);
  return count > 0 && !(seam.series.are_finite(windows.first_x(), count + windows.past - 1) &&
                        seam.source_y().are_finite(windows.first_y(), count + windows.future - 1));
}

void RunningSums::note_type(const Trial& trial) {
  if (trial.series.is_float || trial.target.is_float) {
    summary_.notes.resolution = kFloatEpsilon;
  }
}

void RunningSums::count_trials(const std::vector<Trial>& trials) {
  summary_.notes.trials += (history_.length() > 0 ? 1 : 0) + static_cast<Index>(trials.size());
  history_.clear();
  for (const Trial& trial : trials) note_type(trial);
}

void RunningSums::sum_without_allocating(const Run& run) {
  summary_.choose_level(run);
  const auto sum = [&](Index slot, const Run& part) {
    products_.sum(&part, &part + 1, summary_.level());
    summary_.add_sums(slot, &part, &part + 1, products_);
    summary_.count(part.count);
  };
  summary_.distribute(run, sum, [](Index /*into*/, Index /*from*/) {});
}

}  // namespace gaussib
