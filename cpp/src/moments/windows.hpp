// Which samples make a window, and where their products are kept.
#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>

#include "runtime/errors.hpp"
#include "runtime/matrix.hpp"
#include "runtime/targets.hpp"

namespace gaussib {

/// X = (z[t], ..., z[t - past + 1]) and Y = (w[t + lag], ..., w[t + lag + future - 1]), where the
/// target w is the series z itself unless another is given.
struct Windows {
  Index past = 1;
  Index future = 1;
  Index lag = 1;

  /// The rows at which X and Y start, counted from the window's first.
  Index first_x() const { return std::max<Index>(1 - past - lag, 0); }
  Index first_y() const { return first_x() + past - 1 + lag; }

  /// The samples from a window's first to its last.
  Index span() const { return std::max(first_x() + past, first_y() + future); }

  /// How many windows fit in `length` samples.
  Index count_in(Index length) const { return std::max<Index>(length - span() + 1, 0); }

  void validate() const {
    constexpr Index kLongest = Index{1} << 40;
    if (past < 1) refuse("past must be at least 1; found ", past);
    if (future < 1) refuse("future must be at least 1; found ", future);
    if (std::max({past, future, lag}) > kLongest || lag < -kLongest) {
      refuse("past, future and lag must be at most ", kLongest, " samples");
    }
  }
};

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
  /// With no target channels, the series is its own target.
  Stacking(Index channels, Windows windows, Index target_channels)
      : windows_(windows), channels_(channels), target_channels_(target_channels) {
    windows.validate();
    if (channels < 1) refuse("series must have at least 1 channel; found ", channels);
    if (target_channels < 0) refuse("target must have channels; found ", target_channels);
    const double variables = static_cast<double>(windows.past + windows.future) *
                             static_cast<double>(std::max(channels, target_channels));
    if (variables > 1e15) refuse("windows of ", variables, " variables cannot fit in memory");
    if (!has_target() && 4 * windows.span() <= 5 * (windows.past + windows.future)) {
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
           windows_.lag == other.windows_.lag;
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
