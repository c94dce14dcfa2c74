// The stage before the sums, which hands on samples with NaN in place of outliers.
#pragma once

#include <vector>

#include "gaussib/outliers.hpp"
#include "moments/archive.hpp"
#include "moments/outlier_rule.hpp"
#include "moments/trial.hpp"

namespace gaussib {

/// Rows of a trial after the screen.
struct Screened {
  /// The caller's own samples, or a view of `copy` if any was rejected.
  Trial trial;
  Outliers outliers;
  /// A sample per column, its target below it. Empty unless one was rejected.
  Matrix copy;
};

/// Screens the rows from `first` to `end` of a trial that may go on at either side. `first` is a
/// multiple of kPageRows, and so is `end` unless the trial ends there. Its outliers are said to lie
/// in trial 0, at rows that count from `first`.
Screened screen_rows(const Trial& trial, Index first, Index end, const Screening& screening,
                     int threads);

/// Whether a trial is a single page in which nothing is rejected. It is far quicker to ask.
bool is_plain_page(const Trial& trial, const Screening& screening, outlier_rule::Glance& glance);

/// For samples that are to be encoded, whose verdict must not depend on their neighbours: a copy, a
/// sample per column, with NaN for declared values, and for conventional fill values outside their
/// channel's range from `low` to `high`. It is empty if there are none.
Matrix without_fill_values(const Samples& samples, const Screening& screening,
                           const ConstVectorView& low, const ConstVectorView& high);

/// The verdicts of screen_rows() for a trial that arrives in chunks. It holds back the rows whose
/// page is not complete, and allocates only when it is constructed or given a chunk of several
/// pages.
class Screen {
 public:
  using Fences = outlier_rule::Fences;
  static constexpr Index kPageRows = outlier_rule::kPageRows;
  static constexpr Index kMargin = outlier_rule::kMargin;
  static constexpr Index kShortestPage = outlier_rule::kShortestPage;

  Screen(Index channels, Index target_channels, Screening screening);

  const Screening& screening() const { return screening_; }

  /// The rows that have come but have not been handed on.
  Index waiting() const { return end_ - kMargin; }

  /// Continues the trial, and calls use(const Screened&) on the rows that can now be judged. Their
  /// outliers are said to lie in trial 0, at rows that count from the first of them.
  template <class Use>
  void extend(const Trial& chunk, int threads, const Use& use) {
    const Index length = chunk.series.length;
    for (Index row = 0; row < length;) {
      const Index first = row - waiting();  // of the next page
      if (length - first >= kPagesInPlace * kPageRows && first >= kMargin - begin_) {
        use(screen_in_place(chunk, first, threads));
        row = first + (length - first - kShortestPage) / kPageRows * kPageRows;
      }
      row += hold(chunk, row);
      if (waiting() < kPageRows + kShortestPage) continue;
      use(screen_held(kPageRows));
      turn_page();
    }
  }

  /// Holds one sample, unless it completes a page or has a value that needs checking.
  bool try_to_hold(const Trial& sample) {
    if (waiting() + 1 == kPageRows + kShortestPage) return false;
    double* next = &held_(0, end_);
    for (const Samples* side : {&sample.series, &sample.target}) {
      for (Index c = 0; c < side->channels; ++c, ++next) {
        *next = (*side)(0, c);
        if (std::abs(*next) >= Samples::kTooLarge) return false;
      }
    }
    ++end_;
    return true;
  }

  /// Ends the trial, and calls use(const Screened&) on the rows that were waiting.
  template <class Use>
  void finish(const Use& use) {
    if (waiting() > 0) use(screen_held(waiting()));
    clear();
  }

  /// Drops the rows that are waiting. The next one starts a trial.
  void clear();

  void transfer(Archive& archive);

 private:
  static constexpr Index kPagesInPlace = 4;

  Index hold(const Trial& chunk, Index first);
  Screened screen_held(Index rows);
  Screened screen_in_place(const Trial& chunk, Index first, int threads);
  void turn_page();

  Screening screening_;
  Index channels_;
  Matrix held_;            // a sample per column: a margin, those that wait, and the next margin
  Index begin_ = kMargin;  // the first column in use: the first page has no margin before it
  Index end_ = kMargin;
  std::vector<Fences> fences_;
};

}  // namespace gaussib
