// The way into the sums: samples are checked, screened for outliers, and then summed.
#pragma once

#include <vector>

#include "moments/running_sums.hpp"
#include "moments/screen.hpp"

namespace gaussib {

/// How new samples are taken.
struct Intake {
  /// No more rows will follow in the last trial, so none need wait for the screen.
  bool ends_trial = false;

  /// They have been screened already, and go straight to the sums.
  bool is_screened = false;

  /// If not, a short chunk is summed without allocating.
  bool may_allocate = true;

  int threads = 0;
};

/// What stands behind Moments, in C++ and in Python. What is refused changes nothing.
///
/// The latest rows of an open trial wait in the screen. Whatever is read includes them, judged as
/// if the trial ended there, and leaves them waiting.
class ScreenedSums {
 public:
  ScreenedSums(const Stacking& windows, Index blocks, Screening screening);

  const Stacking& stacking() const { return sums_.summary().stacking(); }
  WindowCounts counts() const;
  Outliers outliers() const;

  /// Returns use(const RunningSums&). That is a copy, if any rows are waiting.
  template <class Use>
  auto read(const Use& use) const {
    if (screen_.waiting() == 0) return use(sums_);
    ScreenedSums settled = *this;
    settled.settle({});
    return use(std::as_const(settled.sums_));
  }

  /// These are as RunningSums' own. The pixels of a movie are only searched for declared values.
  void add_trials(std::vector<Trial> trials, const Intake& intake = {});
  void add_simultaneous(std::vector<Trial> trials, const Intake& intake = {});
  void extend_trial(Trial chunk, const Intake& intake = {});
  void end_trial(double next_weight = 1, Index next_group = kOwnGroup);
  void append(const ScreenedSums& other, bool continues = false);
  void clear();
  void transfer(Archive& archive);

  /// Continues the last trial by one row, without allocating. It always waits for a page of them,
  /// which is far quicker to sum.
  void push(const Trial& sample);

  /// It grows whenever samples are taken.
  Index additions() const { return additions_; }

 private:
  using Copies = std::vector<std::unique_ptr<Screened>>;

  void inspect(Trial& trial, Index number, Index rows_before, int threads) const;
  Copies inspect_and_screen(std::vector<Trial>& trials, Index screened, const Screening& screening,
                            int threads) const;
  void note(const Copies& copies);
  void stream(const Trial& chunk, const Intake& intake);
  void settle(const Intake& intake);
  void sum(const Screened& rows, const Intake& intake);

  RunningSums sums_;
  Screen screen_;
  Outliers outliers_;
  Index trials_ = 0;      // with the open one
  bool is_open_ = false;  // whether the next chunk continues a trial
  Index additions_ = 0;
};

}  // namespace gaussib
