// The exact covariance of a recording's windows, without forming them: streamed and mergeable.
#pragma once

#include <vector>

#include "estimate/fit.hpp"
#include "moments/history.hpp"
#include "moments/schedule.hpp"

namespace gaussib {

/// Series are time x channels, and NaN in them is a gap. No window crosses from one trial to the
/// next. What is refused changes nothing. Const methods may be called from several threads at once.
class Moments {
 public:
  static constexpr Index kDefaultBlocks = 10;

  /// With no target channels, the series is its own target. The sums are kept for up to `blocks`
  /// consecutive stretches: the correction needs at least 5, and the textbook estimate only 1.
  Moments(Index channels, Windows windows, Index target_channels = 0, Index blocks = kDefaultBlocks)
      : summary_({channels, windows, target_channels}, blocks),
        history_(stacking()),
        products_(stacking(), history_.room()) {}

  const Summary& summary() const { return summary_; }
  Index windows() const { return summary_.windows(); }

  /// The windows that were left out because they touch a gap.
  Index dropped_windows() const { return summary_.notes.dropped; }

  /// Starts a new trial.
  template <class Series>
  void add(const Eigen::MatrixBase<Series>& series, double weight = 1) {
    add_trials({{Samples::of(ConstView(series.template cast<double>())), {}, weight}});
  }

  template <class Series, class Target>
  void add(const Eigen::MatrixBase<Series>& series, const Eigen::MatrixBase<Target>& target,
           double weight = 1) {
    add_trials({{Samples::of(ConstView(series.template cast<double>())),
                 Samples::of(ConstView(target.template cast<double>())), weight}});
  }

  /// Continues the last trial.
  void extend(const ConstView& chunk) { extend_trial({Samples::of(chunk), {}}); }
  void extend(const ConstView& chunk, const ConstView& target) {
    extend_trial({Samples::of(chunk), Samples::of(target)});
  }

  /// Continues the last trial by one sample, without allocating.
  void push(const ConstVectorView& sample) { extend_trial({Samples::of(sample.transpose()), {}}); }
  void push(const ConstVectorView& sample, const ConstVectorView& target) {
    extend_trial({Samples::of(sample.transpose()), Samples::of(target.transpose())});
  }

  /// The next sample starts a new trial, of this weight.
  void end_trial(double next_weight = 1) {
    require_weight(next_weight);
    summary_.notes.trials += history_.length() > 0 ? 1 : 0;
    history_.clear(next_weight);
  }

  /// Forgets everything, without allocating.
  void clear() {
    summary_.clear();
    history_.clear();
  }

  /// Trials that follow one another. The last can be extended.
  void add_trials(const std::vector<Trial>& trials, int threads = 0) {
    if (trials.empty()) return;
    const std::vector<Run> runs = accept(trials, threads);
    sum_in_order(runs, threads);
    history_.restart(trials.back(), trials.back().series.length);
    --summary_.notes.trials;
  }

  /// Trials on one clock, such as patches of a movie, which are not independent of each other. So
  /// each is cut into the same stretches of time. A sample lies in about `redundancy` of them.
  void add_simultaneous(const std::vector<Trial>& trials, double redundancy, int threads = 0) {
    if (!(redundancy >= 1)) refuse("redundancy must be at least 1; found ", redundancy);
    const std::vector<Run> runs = accept(trials, threads);
    Schedule schedule(stacking());
    const Index blocks = summary_.capacity();
    for (Index block = 0; block < blocks; ++block) {
      for (const Run& run : runs) {
        const Index count = stacking().windows().count_in(run.trial->series.length);
        const Index first = std::max(run.first, count * block / blocks);
        const Index end = std::min(run.first + run.count, count * (block + 1) / blocks);
        if (first < end) schedule.add(block, {run.trial, first, end - first});
      }
    }
    summary_.notes.redundancy = std::max(summary_.notes.redundancy, redundancy);
    summary_.notes.simultaneous_trials += static_cast<Index>(trials.size());
    schedule.run(summary_, threads);
  }

  /// The chunk takes the weight of the trial that it continues.
  void extend_trial(Trial chunk, int threads = 0) {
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
    std::vector<Run> runs;
    visit_runs(chunk, has_gaps, [&](const Run& run) { runs.push_back(run); });
    history_.clear();  // If the sum is interrupted, the trial ends there.
    sum_in_order(runs, threads);
    history_.restart(chunk, before + length);
  }

  /// As if the other's trials had been added here. Its last trial can be extended.
  Moments& operator+=(const Moments& other) {
    if (&other == this) return *this += Moments(other);
    summary_.add(other.summary_);
    if (other.history_.length() == 0 && other.summary_.notes.trials == 0) return *this;
    end_trial();
    history_ = other.history_;
    return *this;
  }

  friend Moments operator+(Moments first, const Moments& second) {
    first += second;
    return first;
  }

  WindowCovariances covariances() const { return summary_.covariances(stacking().windows()); }

  Fit bottleneck(const FitOptions& options = {}) const { return estimate(summary_, options); }

  /// See Summary::take_peak().
  double take_peak() { return summary_.take_peak(); }

  /// As Block::transfer. To read, call it on a new object.
  template <class Archive>
  void transfer(Archive& archive) {
    summary_.transfer(archive);
    history_.transfer(archive);
    summary_.transfer_excerpts(archive);
  }

 private:
  const Stacking& stacking() const { return summary_.stacking(); }

  static void require_weight(double weight) {
    if (weight == 0 || (weight >= 1e-100 && weight <= 1e100)) return;
    refuse("weights must be 0, or from 1e-100 to 1e100; found ", weight);
  }

  // Refuses a trial that does not fit. Returns whether it has gaps.
  bool inspect(const Trial& trial, Index number, Index rows_before, int threads) const {
    const auto& [series, target, weight] = trial;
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
    require_weight(weight);
    const bool in_series = series.has_gaps("series", number, rows_before, threads);
    return target.has_gaps("target", number, rows_before, threads) || in_series;
  }

  // Whether a gap may lie in the samples that were held. A window with a long lag is not searched.
  bool spoils_next_window(const Trial& seam) const {
    const Windows& windows = stacking().windows();
    const Index count = windows.count_in(seam.series.length);
    return count > 0 &&
           !(seam.series.are_finite(windows.first_x(), count + windows.past - 1) &&
             seam.source_y().are_finite(windows.first_y(), count + windows.future - 1));
  }

  void note_type(const Trial& trial) {
    if (trial.series.is_float || trial.target.is_float) {
      summary_.notes.resolution = kFloatEpsilon;
    }
  }

  template <class Use>
  void visit_runs(const Trial& trial, bool has_gaps, const Use& use) {
    if (trial.weight == 0) return;
    summary_.notes.dropped += stacking().windows().count_in(trial.series.length);
    for_each_run(trial, stacking().windows(), has_gaps, [&](const Run& run) {
      summary_.notes.dropped -= run.count;
      use(run);
    });
  }

  // Checks new trials, and only then counts them and finds their runs.
  std::vector<Run> accept(const std::vector<Trial>& trials, int threads) {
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
    std::vector<Run> runs;
    for (std::size_t i = 0; i < trials.size(); ++i) {
      note_type(trials[i]);
      visit_runs(trials[i], has_gaps[i] != 0, [&](const Run& run) { runs.push_back(run); });
    }
    return runs;
  }

  // Calls use(block, Run) on the parts of a run that fall in each block.
  template <class Use>
  static void distribute(Run run, Summary::Cursor& cursor, const Use& use) {
    for (const Index end = run.first + run.count; run.first < end; run.first += run.count) {
      run.count = cursor.take(end - run.first);
      use(cursor.block, run);
    }
  }

  void sum_in_order(const std::vector<Run>& runs, int threads) {
    Index total = 0;
    for (const Run& run : runs) total += run.count;
    Summary::Cursor cursor = summary_.make_room(total);
    Schedule schedule(stacking());
    for (const Run& run : runs) {
      distribute(run, cursor, [&](Index block, const Run& part) { schedule.add(block, part); });
    }
    schedule.run(summary_, threads);
  }

  void sum_without_allocating(const Run& run) {
    summary_.choose_level(run);
    Summary::Cursor cursor = summary_.make_room(run.count);
    distribute(run, cursor, [&](Index block, const Run& part) {
      products_.sum(&part, &part + 1, summary_.level());
      summary_.add_sums(block, &part, &part + 1, products_);
      summary_.count(block, part.count, products_);
      summary_.follow(part);
    });
  }

  Summary summary_;
  History history_;
  LaggedProducts products_;
};

}  // namespace gaussib
