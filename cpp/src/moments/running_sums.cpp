#include "moments/running_sums.hpp"

namespace gaussib {

RunningSums::RunningSums(const Stacking& windows, Index blocks)
    : summary_(windows, blocks), history_(windows), products_(windows, history_.room()) {}

void RunningSums::end_trial(double next_weight, Index next_group) {
  require_labels(next_weight, next_group);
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
  const std::vector<char> has_gaps = accept(trials, threads);
  Plan plan(summary_);
  for (std::size_t i = 0; i < trials.size(); ++i) {
    summary_.start_trial(trials[i].group);
    visit_runs(trials[i], has_gaps[i] != 0, [&](const Run& run) { plan.add(run); });
  }
  plan.run(threads);
  history_.restart(trials.back(), trials.back().series.length);
  --summary_.notes.trials;
}

void RunningSums::add_simultaneous(const std::vector<Trial>& trials, int threads) {
  const std::vector<char> has_gaps = accept(trials, threads);
  Plan plan(summary_);
  for (std::size_t i = 0; i < trials.size(); ++i) {
    visit_runs(trials[i], has_gaps[i] != 0, [&](const Run& run) { plan.add_in_time(run); });
    summary_.start_trial(kOwnGroup);
  }
  summary_.notes.simultaneous_trials += static_cast<Index>(trials.size());
  plan.run(threads);
}

void RunningSums::extend_trial(Trial chunk, int threads) {
  chunk.weight = history_.weight();
  const Index before = history_.length();
  const bool has_gaps = inspect(chunk, summary_.notes.trials, before, threads);
  note_type(chunk);
  const Index length = chunk.series.length;
  const bool is_short = length <= history_.room();
  const Trial seam = history_.append(chunk, is_short ? length : stacking().windows().span() - 1);
  const bool seam_has_gaps = has_gaps || spoils_next_window(seam);
  visit_runs(seam, seam_has_gaps, [&](Run run) { sum_without_allocating(run); });
  if (is_short) return;
  Plan plan(summary_);
  visit_runs(chunk, has_gaps, [&](const Run& run) { plan.add(run); });
  history_.clear();  // If the sum is interrupted, the trial ends there.
  plan.run(threads);
  history_.restart(chunk, before + length);
}

void RunningSums::append(const RunningSums& other, bool continues) {
  const bool is_blank = other.history_.length() == 0 && other.summary_.notes.trials == 0;
  summary_.append(other.summary_, continues || is_blank);
  if (is_blank) return;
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

bool RunningSums::inspect(const Trial& trial, Index number, Index rows_before, int threads) const {
  const auto& [series, target, weight, group] = trial;
  if (series.channels != stacking().channels_x()) {
    refuse("series must have ", stacking().channels_x(), " channels, with time as the first axis",
           "; found ", series.length, " x ", series.channels, " in trial ", number);
  }
  if (target.channels != stacking().target_channels()) {
    refuse("target must have ", stacking().target_channels(), " channels, as at first; found ",
           target.channels, " in trial ", number);
  }
  if (stacking().has_target() && target.length != series.length) {
    refuse("target must have as many samples as series; found ", target.length, " and ",
           series.length, " in trial ", number);
  }
  require_labels(weight, group);
  const bool in_series = series.has_gaps("series", number, rows_before, threads);
  return target.has_gaps("target", number, rows_before, threads) || in_series;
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

std::vector<char> RunningSums::accept(const std::vector<Trial>& trials, int threads) {
  const auto count = static_cast<Index>(trials.size());
  const Index before = summary_.notes.trials + (history_.length() > 0 ? 1 : 0);
  double values = 0;
  for (const Trial& trial : trials) {
    values += static_cast<double>(trial.series.length * stacking().columns());
  }
  std::vector<char> has_gaps(trials.size());
  const Index chunk = chunk_size(0.4 * values / static_cast<double>(count + 1));
  parallel_for(count, chunk, threads, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const auto at = static_cast<std::size_t>(i);
      has_gaps[at] = static_cast<char>(inspect(trials[at], before + i, 0, threads));
    }
  });
  history_.clear();
  summary_.notes.trials = before + count;
  for (const Trial& trial : trials) note_type(trial);
  return has_gaps;
}

void RunningSums::sum_without_allocating(const Run& run) {
  summary_.choose_level(run);
  const auto sum = [&](Index slot, const Run& part) {
    products_.sum(&part, &part + 1, summary_.level());
    summary_.add_sums(slot, &part, &part + 1, products_);
    summary_.count(part.count, products_);
  };
  summary_.distribute(run, sum, [](Index /*into*/, Index /*from*/) {});
}

}  // namespace gaussib
