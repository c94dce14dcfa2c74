// Which samples make a window, and where their products are kept.
#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>

#include "gaussib/windows.hpp"
#include "moments/archive.hpp"
#include "runtime/errors.hpp"
#include "runtime/matrix.hpp"
#include "runtime/targets.hpp"

namespace gaussib {

inline void validate(const Windows& windows) {
  constexpr Index kLongest = Index{1} << 40;
  if (windows.past < 1) refuse("past must be at least 1; found ", windows.past);
  if (windows.future < 1) refuse("future must be at least 1; found ", windows.future);
  if (std::max({windows.past, windows.future, windows.lag}) > kLongest || windows.lag < -kLongest) {
    refuse("past, future and lag must be at most ", kLongest, " samples");
  }
}

/// Consecutive samples of a window, oldest first, as they lie in a row-major recording.
struct Strip {
  bool of_target = false;
  Index channels = 0;
  Index first = 0;  // row in the window
  Index steps = 0;
  Index slot = 0;    // where it starts in the stacked vector
  Index column = 0;  // where its first sample starts among the strips' first samples

  Index size() const { return steps * channels; }
};

/// A window as one stacked vector of strips, each padded to whole SIMD vectors. When X and Y are
/// near each other in one series, a single strip covers both, which halves the work.
class Stacking {
 public:
  /// With no target channels, the series is its own target. Stored sums say how many `strips` they
  /// have, so that they do not depend on the choice that is made here.
  Stacking(Index channels, Windows windows, Index target_channels, std::optional<Index> strips = {})
      : windows_(windows), channels_(channels), target_channels_(target_channels) {
    validate(windows);
    if (channels < 1) refuse("series must have at least 1 channel; found ", channels);
    if (target_channels < 0) refuse("target must have channels; found ", target_channels);
    const double variables = static_cast<double>(windows.past + windows.future) *
                             static_cast<double>(std::max(channels, target_channels));
    if (variables > 1e15) refuse("windows of ", variables, " variables cannot fit in memory");
    const bool are_near = 4 * windows.span() <= 5 * (windows.past + windows.future);
    if (!has_target() && (strips ? *strips == 1 : are_near)) {
      append({false, channels, 0, windows.span()});
    } else {
      append({false, channels, windows.first_x(), windows.past});
      append({has_target(), channels_y(), windows.first_y(), windows.future});
    }
  }

  const Windows& windows() const { return windows_; }
  bool has_target() const { return target_channels_ > 0; }
  Index channels_x() const { return channels_; }
  Index channels_y() const { return has_target() ? target_channels_ : channels_; }
  Index size_x() const { return windows_.past * channels_x(); }
  Index size_y() const { return windows_.future * channels_y(); }
  Index target_channels() const { return target_channels_; }

  const Strip* begin() const { return strips_.data(); }
  const Strip* end() const { return strips_.data() + strip_count_; }

  /// The length of the stacked vector, and of the strips' first samples side by side.
  Index slots() const { return slots_; }
  Index columns() const { return columns_; }

  /// The steps of the longest strip.
  Index depth() const { return std::max(strips_[0].steps, strips_[1].steps); }
  bool has_depth() const { return depth() > 1; }

  const Strip& strip_x() const { return *begin(); }
  const Strip& strip_y() const { return *(end() - 1); }

  /// The slots of z[t - age] and of w[t + lag + step].
  Index slot_x(Index age) const {
    return slot_of(strip_x(), windows_.first_x() + windows_.past - 1 - age);
  }
  Index slot_y(Index step) const { return slot_of(strip_y(), windows_.first_y() + step); }

  bool operator==(const Stacking& other) const {
    return channels_ == other.channels_ && target_channels_ == other.target_channels_ &&
           windows_.past == other.windows_.past && windows_.future == other.windows_.future &&
           windows_.lag == other.windows_.lag && strip_count_ == other.strip_count_;
  }

  /// Calls use(slot) on each slot that is not padding.
  template <class Use>
  void for_each_slot(const Use& use) const {
    for (const Strip& strip : *this) {
      for (Index i = 0; i < strip.size(); ++i) use(strip.slot + i);
    }
  }

  /// Stores or reads those slots of a stacked vector, from `first` to before `end`.
  void transfer(Archive& archive, std::string_view name, double* stacked, Index first = 0,
                Index end = Archive::kLargestCount) const {
    for (const Strip& strip : *this) {
      const Index from = std::max(first, strip.slot);
      const Index size = std::min(end, strip.slot + strip.size()) - from;
      if (size > 0) archive.numbers(name, stacked + from, size);
    }
  }

 private:
  static Index slot_of(const Strip& strip, Index row) {
    return strip.slot + (row - strip.first) * strip.channels;
  }

  void append(Strip strip) {
    strip.slot = slots_;
    strip.column = columns_;
    slots_ += round_up(strip.size(), simd::kMaxWidth);
    columns_ += strip.channels;
    strips_.at(strip_count_++) = strip;
  }

  Windows windows_;
  Index channels_;
  Index target_channels_;
  std::array<Strip, 2> strips_{};
  std::size_t strip_count_ = 0;
  Index slots_ = 0;
  Index columns_ = 0;
};

}  // namespace gaussib
