#include "moments/screen.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

namespace gaussib {
namespace {

using outlier_rule::Fences;
using outlier_rule::Glance;
using outlier_rule::kEarlierPages;
using outlier_rule::kLongestContext;
using outlier_rule::kMargin;
using outlier_rule::kPageRows;
using outlier_rule::kShortestPage;
using outlier_rule::Page;
using outlier_rule::Verdict;

/// Views `count` columns from `first`, each a sample with its target below it.
Trial columns_of(const Matrix& samples, Index channels, Index first, Index count) {
  const Index width = samples.rows();
  const double* data = samples.data() + first * width;
  const Samples target{data + channels, false, count, width - channels, width, 1};
  return {{data, false, count, channels, width, 1}, width > channels ? target : Samples{}};
}

/// The reverse of columns_of().
void copy_to_columns(const Trial& trial, double* out) {
  const Samples& series = trial.series;
  const Samples& target = trial.target;
  if (target.channels == 0) return series.copy_rows(0, series.length, out);
  for (Index row = 0; row < series.length; ++row) {
    for (Index c = 0; c < series.channels; ++c) *out++ = series(row, c);
    for (Index c = 0; c < target.channels; ++c) *out++ = target(row, c);
  }
}

/// One kind of outlier in a page: the first channel of each row that holds one.
class PageRows {
 public:
  void note(Index row, Index channel, double value) {
    if (std::exchange(is_empty_, false)) channels_.fill(-1);
    if (channels_[row] >= 0) return;
    channels_[row] = channel;
    values_[row] = value;
  }

  void add_to(OutlierRows& rows, Index first_row) const {
    for (Index row = 0; !is_empty_ && row < kLongestContext; ++row) {
      if (channels_[row] >= 0) rows.add(Outlier{0, first_row + row, channels_[row], values_[row]});
    }
  }

 private:
  bool is_empty_ = true;
  std::array<Index, kLongestContext> channels_;
  std::array<double, kLongestContext> values_;
};

/// The rows of a trial from `first` to `end`, judged as one page.
class PageOfTrial {
 public:
  PageOfTrial(const Trial& trial, Index first, Index end, const Screening& screening)
      : from_(std::max(first - kMargin, Index{0})),
        first_(first - from_),
        end_(end - from_),
        rows_(trial.rows(from_, std::min(end + kMargin, trial.series.length) - from_)),
        screening_(screening) {}

  /// With its margins.
  const Trial& rows() const { return rows_; }

  Page channel(Index c) const { return {side_of(c), within_side(c), screening_}; }

  /// Calls reject(row, channel) on each sample that is not kept. Channels must come in order.
  template <class Reject>
  void apply(const Page::Verdicts& verdicts, Index c, const Reject& reject) {
    for (Index i = first_; i < end_; ++i) {
      if (verdicts[i] == Verdict::kept) continue;
      const double value = side_of(c)(i, within_side(c));
      if (verdicts[i] == Verdict::glitch) glitches_.note(i, c, value);
      if (verdicts[i] == Verdict::fill_value) fill_values_.note(i, c, value);
      reject(from_ + i, c);
    }
  }

  /// With rows that count from the trial's row `origin`.
  void add_to(Outliers& outliers, Index origin) const {
    glitches_.add_to(outliers.glitches, from_ - origin);
    fill_values_.add_to(outliers.fill_values, from_ - origin);
  }

 private:
  bool is_of_series(Index c) const { return c < rows_.series.channels; }
  const Samples& side_of(Index c) const { return is_of_series(c) ? rows_.series : rows_.target; }
  Index within_side(Index c) const { return is_of_series(c) ? c : c - rows_.series.channels; }

  Index from_;
  Index first_;
  Index end_;
  Trial rows_;
  const Screening& screening_;
  PageRows glitches_;
  PageRows fill_values_;
};

/// Finds the fences before any page of a trial, which few pages need.
struct EarlierPages {
  const Trial& trial;
  const Screening& screening;
  Index first_row = 0;             // of the first page that the trial holds
  const Fences* before = nullptr;  // for each channel, those before that page

  Fences operator()(Index row, Index channel) const {
    Fences fences{};
    Index i = 0;
    for (; i < kEarlierPages && row > first_row; ++i, row -= kPageRows) {
      fences[i] = PageOfTrial(trial, row - kPageRows, row, screening).channel(channel).fence();
    }
    if (before != nullptr)
      std::copy_n(before[channel].data(), kEarlierPages - i, fences.data() + i);
    return fences;
  }
};

Screened screen_pages(const EarlierPages& earlier, Index first, Index end, int threads) {
  const Trial& trial = earlier.trial;
  Screened result{trial.rows(first, end - first), {}, {}};
  if (first == end) return result;
  const Index width = trial.series.channels + trial.target.channels;
  const Index pages = std::max((end - first + kPageRows - kShortestPage) / kPageRows, Index{1});
  std::once_flag copied;
  const auto reject = [&](Index row, Index channel) {
    std::call_once(copied, [&] {
      result.copy.resize(width, end - first);
      copy_to_columns(result.trial, result.copy.data());
    });
    result.copy(channel, row - first) = kNaN;
  };
  const auto judge = [&](Index number, Glance& glance, Outliers& outliers) {
    const Index row = first + number * kPageRows;
    PageOfTrial page(trial, row, number + 1 == pages ? end : row + kPageRows, earlier.screening);
    const auto judge_side = [&](const Samples& side, Index first_channel) {
      for (Index c : glance.doubtful_channels(side, earlier.screening)) {
        c += first_channel;
        const Page channel = page.channel(c);
        if (!channel.has_suspects()) continue;
        const Fences fences = channel.needs_earlier_pages() ? earlier(row, c) : Fences{};
        page.apply(channel.verdicts(fences), c, reject);
      }
    };
    judge_side(page.rows().series, 0);
    if (trial.target.channels > 0) judge_side(page.rows().target, trial.series.channels);
    page.add_to(outliers, first);
  };

  const Index task = chunk_size(0.4 * kPageRows * static_cast<double>(width));
  std::vector<Outliers> later((pages - 1) / task);
  parallel_for(pages, task, threads, [&](Index begin, Index after) {
    Glance glance;
    Outliers& outliers = begin == 0 ? result.outliers : later[begin / task - 1];
    for (Index number = begin; number < after; ++number) judge(number, glance, outliers);
  });
  for (const Outliers& each : later) result.outliers.add(each);
  if (result.copy.size() > 0) {
    result.trial = columns_of(result.copy, trial.series.channels, 0, end - first);
    result.trial.weight = trial.weight;
    result.trial.group = trial.group;
  }
  return result;
}

}  // namespace

Screened screen_rows(const Trial& trial, Index first, Index end, const Screening& screening,
                     int threads) {
  return screen_pages({trial, screening}, first, end, threads);
}

bool is_plain_page(const Trial& trial, const Screening& screening, Glance& glance) {
  const auto is_plain = [&](const Samples& side) {
    return side.channels == 0 || glance.doubtful_channels(side, screening).empty();
  };
  return trial.series.length < kPageRows + kShortestPage && is_plain(trial.series) &&
         is_plain(trial.target);
}

Matrix without_fill_values(const Samples& samples, const Screening& screening,
                           const ConstVectorView& low, const ConstVectorView& high) {
  Matrix copy;
  Glance glance;
  for (Index first = 0; first < samples.length; first += kPageRows) {
    const Samples rows = samples.rows(first, std::min(kPageRows, samples.length - first));
    for (const Index c : glance.channels_beyond(rows, screening, low, high)) {
      for (Index row = 0; row < rows.length; ++row) {
        const double value = rows(row, c);
        const bool is_far = value < low[c] || value > high[c];
        if (!screening.declares(value) && !(is_far && outlier_rule::is_conventional_fill(value))) {
          continue;
        }
        if (copy.size() == 0) {
          copy.resize(samples.channels, samples.length);
          samples.copy_rows(0, samples.length, copy.data());
        }
        copy(c, first + row) = kNaN;
      }
    }
  }
  return copy;
}

Screen::Screen(Index channels, Index target_channels, Screening screening)
    : screening_(std::move(screening)),
      channels_(channels),
      held_(channels + target_channels, kLongestContext + kMargin),
      fences_(channels + target_channels) {}

void Screen::clear() {
  begin_ = end_ = kMargin;
  std::fill(fences_.begin(), fences_.end(), Fences{});
}

void Screen::transfer(Archive& archive) {
  begin_ = kMargin * (1 - archive.counted("has_margin", begin_ == 0 ? 1 : 0, 1));
  end_ = kMargin + archive.counted("waiting_rows", waiting(), kPageRows + kShortestPage - 1);
  archive.samples("waiting_samples", held_.col(begin_).data(), (end_ - begin_) * held_.rows());
  for (Fences& fences : fences_) archive.numbers("fences", fences.data(), kEarlierPages);
}

Index Screen::hold(const Trial& chunk, Index first) {
  const Index count = std::min(chunk.series.length - first, kLongestContext - end_);
  copy_to_columns(chunk.rows(first, count), held_.col(end_).data());
  end_ += count;
  return count;
}

Screened Screen::screen_held(Index rows) {
  // The next page is judged by these rows as they came, so that no verdict depends on another.
  if (rows < waiting()) held_.rightCols(kMargin) = held_.middleCols(kPageRows, kMargin);
  Screened result{columns_of(held_, channels_, kMargin, rows), {}, {}};
  const Index first = kMargin - begin_;
  PageOfTrial page(columns_of(held_, channels_, begin_, end_ - begin_), first, first + rows,
                   screening_);
  for (Index c = 0; c < held_.rows(); ++c) {
    const Page channel = page.channel(c);
    Fences& fences = fences_[c];
    if (channel.has_suspects()) {
      page.apply(channel.verdicts(fences), c,
                 [&](Index row, Index) { held_(c, begin_ + row) = kNaN; });
    }
    std::copy_backward(fences.begin(), fences.end() - 1, fences.end());
    fences[0] = channel.fence();
  }
  page.add_to(result.outliers, first);
  result.trial.has_gaps = held_.middleCols(kMargin, rows).hasNaN();
  return result;
}

Screened Screen::screen_in_place(const Trial& chunk, Index first, int threads) {
  const Index end = first + (chunk.series.length - first - kShortestPage) / kPageRows * kPageRows;
  const EarlierPages earlier{chunk, screening_, first, fences_.data()};
  Screened result = screen_pages(earlier, first, end, threads);
  for (Index c = 0; c < held_.rows(); ++c) fences_[c] = earlier(end, c);
  copy_to_columns(chunk.rows(end - kMargin, kMargin), held_.data());
  begin_ = 0;
  end_ = kMargin;
  return result;
}

void Screen::turn_page() {
  held_.leftCols(kMargin) = held_.rightCols(kMargin);
  held_.middleCols(kMargin, kShortestPage) = held_.middleCols(kMargin + kPageRows, kShortestPage);
  begin_ = 0;
  end_ = kMargin + kShortestPage;
}

}  // namespace gaussib
