#include "moments/screened_sums.hpp"

#include <algorithm>
#include <utility>

namespace gaussib {
namespace {

constexpr Intake kWithoutAllocating{false, false, false};

bool is_idle(const Screening& screening) {
  return screening.keep_outliers && screening.missing.empty();
}

void transfer_rows(Archive& archive, std::string_view counts, std::string_view named,
                   OutlierRows& rows) {
  const Index count = archive.counted(counts, rows.count());
  std::vector<Outlier> outliers(rows.begin(), rows.end());
  outliers.resize(std::min(count, OutlierRows::kMostNamed));
  for (Outlier& outlier : outliers) {
    for (Index* place : {&outlier.trial, &outlier.row, &outlier.channel}) {
      archive.count(named, *place);
    }
    archive.number(named, outlier.value);
  }
  if (archive.is_reading()) rows = OutlierRows(count, outliers.data());
}

}  // namespace

ScreenedSums::ScreenedSums(const Stacking& windows, Index blocks, Screening screening)
    : sums_(windows, blocks),
      screen_(windows.channels_x(), windows.target_channels(), std::move(screening)) {}

WindowCounts ScreenedSums::counts() const {
  WindowCounts counts = sums_.counts();
  Screen(screen_).finish([&](const Screened& rows) { counts = sums_.counts_after(rows.trial); });
  return counts;
}

Outliers ScreenedSums::outliers() const {
  Outliers all = outliers_;
  Screen(screen_).finish(
      [&](const Screened& rows) { all.add(rows.outliers, trials_ - 1, sums_.open_length()); });
  return all;
}

void ScreenedSums::add_trials(std::vector<Trial> trials, const Intake& intake) {
  if (trials.empty()) return;
  const auto count = static_cast<Index>(trials.size());
  const bool screens = !intake.is_screened && !is_idle(screen_.screening());
  const bool streams_last = screens && !intake.ends_trial;
  const Index whole = screens ? count - (streams_last ? 1 : 0) : 0;
  const Copies copies = inspect_and_screen(trials, whole, screen_.screening(), intake.threads);
  settle(intake);
  note(copies);
  trials_ += count;
  is_open_ = true;
  const Trial last = trials.back();
  if (streams_last) trials.pop_back();
  sums_.add_trials(trials, intake.threads);
  if (!streams_last) return;
  sums_.end_trial(last.weight, last.group);
  stream(last, intake);
}

void ScreenedSums::add_simultaneous(std::vector<Trial> trials, const Intake& intake) {
  const Screening declared{screen_.screening().missing, true};
  const auto count = static_cast<Index>(trials.size());
  const Index whole = intake.is_screened || is_idle(declared) ? 0 : count;
  const Copies copies = inspect_and_screen(trials, whole, declared, intake.threads);
  settle(intake);
  note(copies);
  trials_ += count;
  is_open_ = false;
  sums_.add_simultaneous(trials, intake.threads);
}

void ScreenedSums::extend_trial(Trial chunk, const Intake& intake) {
  chunk.weight = sums_.open_weight();
  inspect(chunk, trials_ - (is_open_ ? 1 : 0), sums_.open_length() + screen_.waiting(),
          intake.threads);
  ++additions_;
  if (!std::exchange(is_open_, true)) ++trials_;
  if (intake.is_screened || (is_idle(screen_.screening()) && intake.may_allocate)) {
    settle(intake);
    sums_.extend_trial(chunk, intake.threads);
  } else {
    stream(chunk, intake);
    if (intake.ends_trial) settle(intake);
  }
}

void ScreenedSums::push(const Trial& sample) {
  const bool fits = sample.series.channels == stacking().channels_x() &&
                    sample.target.channels == stacking().target_channels() &&
                    (sample.target.channels == 0 || sample.target.length == 1);
  if (is_open_ && fits && screen_.try_to_hold(sample)) {
    sums_.note_type(sample);
    ++additions_;
  } else {
    extend_trial(sample, kWithoutAllocating);
  }
}

void ScreenedSums::end_trial(double next_weight, Index next_group) {
  RunningSums::require_labels(next_weight, next_group);
  settle(kWithoutAllocating);
  sums_.end_trial(next_weight, next_group);
  is_open_ = false;
}

void ScreenedSums::append(const ScreenedSums& other, bool continues) {
  const Screening& ours = screen_.screening();
  const Screening& theirs = other.screen_.screening();
  sums_.summary().require_like(other.sums_.summary());
  if (ours.missing != theirs.missing || ours.keep_outliers != theirs.keep_outliers) {
    refuse("only moments with the same missing values and outlier policy can be merged");
  }
  if (other.trials_ == 0) return;
  settle({});
  sums_.append(other.sums_, continues);
  screen_ = other.screen_;
  trials_ -= continues ? 1 : 0;
  outliers_.add(other.outliers_, trials_);
  trials_ += other.trials_;
  is_open_ = other.is_open_;
  ++additions_;
}

void ScreenedSums::clear() {
  sums_.clear();
  screen_.clear();
  outliers_ = {};
  trials_ = 0;
  is_open_ = false;
}

void ScreenedSums::transfer(Archive& archive) {
  sums_.transfer(archive);
  if (archive.is_reading() && archive.arrays().count("screened_trials") == 0) {
    is_open_ = sums_.open_length() > 0;
    trials_ = sums_.summary().notes.trials + (is_open_ ? 1 : 0);
    return;
  }
  archive.count("screened_trials", trials_);
  is_open_ = archive.counted("is_open", is_open_ ? 1 : 0, 1) == 1;
  transfer_rows(archive, "glitch_count", "named_glitches", outliers_.glitches);
  transfer_rows(archive, "fill_count", "named_fill_values", outliers_.fill_values);
  screen_.transfer(archive);
}

// Refuses a trial that does not fit, and finds whether it has gaps.
void ScreenedSums::inspect(Trial& trial, Index number, Index rows_before, int threads) const {
  const Samples& series = trial.series;
  const Samples& target = trial.target;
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
  RunningSums::require_labels(trial.weight, trial.group);
  const Screening& screening = screen_.screening();
  const bool in_series = series.has_gaps("series", number, rows_before, threads, screening);
  trial.has_gaps = target.has_gaps("target", number, rows_before, threads, screening) || in_series;
}

// Screens the first `screened` trials. Those with a rejected sample then view the copies returned.
ScreenedSums::Copies ScreenedSums::inspect_and_screen(std::vector<Trial>& trials, Index screened,
                                                      const Screening& screening,
                                                      int threads) const {
  const auto count = static_cast<Index>(trials.size());
  double values = 0;
  for (const Trial& trial : trials) {
    values += static_cast<double>(trial.series.length * stacking().columns());
  }
  Copies copies(trials.size());
  const Index chunk = chunk_size(values / static_cast<double>(count + 1));
  parallel_for(count, chunk, threads, [&](Index begin, Index end) {
    outlier_rule::Glance glance;
    for (Index i = begin; i < end; ++i) {
      Trial& trial = trials[i];
      inspect(trial, trials_ + i, 0, threads);
      if (i >= screened || is_plain_page(trial, screening, glance)) continue;
      Screened rows = screen_rows(trial, 0, trial.series.length, screening, threads);
      if (rows.copy.size() == 0) continue;
      copies[i] = std::make_unique<Screened>(std::move(rows));
      trial = copies[i]->trial;
    }
  });
  return copies;
}

void ScreenedSums::note(const Copies& copies) {
  ++additions_;
  for (std::size_t i = 0; i < copies.size(); ++i) {
    if (copies[i]) outliers_.add(copies[i]->outliers, trials_ + static_cast<Index>(i));
  }
}

void ScreenedSums::stream(const Trial& chunk, const Intake& intake) {
  sums_.note_type(chunk);
  screen_.extend(chunk, intake.threads, [&](const Screened& rows) { sum(rows, intake); });
}

// Sums the rows that wait, as the last of their trial.
void ScreenedSums::settle(const Intake& intake) {
  screen_.finish([&](const Screened& rows) { sum(rows, intake); });
}

void ScreenedSums::sum(const Screened& rows, const Intake& intake) {
  outliers_.add(rows.outliers, trials_ - 1, sums_.open_length());
  const Index length = rows.trial.series.length;
  const Index step = intake.may_allocate ? length : sums_.room();
  try {
    for (Index first = 0; first < length; first += step) {
      sums_.extend_trial(rows.trial.rows(first, std::min(step, length - first)), intake.threads);
    }
  } catch (...) {
    screen_.clear();  // An interrupted sum has ended the trial.
    throw;
  }
}

}  // namespace gaussib
