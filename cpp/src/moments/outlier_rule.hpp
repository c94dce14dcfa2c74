// Which samples of one channel are glitches or fill values. docs/outliers.md explains the rule, and
// tests/outlier_reference.py is the same in NumPy.
//
// A trial is judged in pages, each from its own rows, a margin on either side, and the fences of
// the few pages before. So no verdict depends on how the samples arrive, or on distant ones.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "gaussib/outliers.hpp"
#include "moments/trial.hpp"

namespace gaussib::outlier_rule {

/// Enough rows to tell a normal tail from Student's, and few enough to hold back in a stream.
inline constexpr Index kPageRows = 256;

/// A trial's last page takes the rest of it, and so has from this many rows to a page more.
inline constexpr Index kShortestPage = 64;

/// Longer than the longest run of glitches, so that the start or end of a burst is seen as such.
inline constexpr Index kMargin = 16;

/// One page of a heavy tail can look normal by chance, but hardly the median of this many.
inline constexpr Index kEarlierPages = 5;

/// One sample in this many may be a glitch. What is more frequent belongs to the signal.
inline constexpr Index kRarity = 32;

/// A glitch is this many times as far from the middle as any ordinary sample. Transients rise and
/// decay, and so leave no such void.
inline constexpr double kVoid = 5;

/// The fence of normal samples, in root-mean-square steps. That is 31 deviations of white noise, so
/// that one of 40 is still beyond it when a page happens to be loud.
inline constexpr double kNormalFence = 22;

/// The kurtosis that a page of normal samples exceeds about once in 300.
inline constexpr double kNormalKurtosis = 4.2;

/// The fence widens by this many times itself for each unit of kurtosis above that. Student's t
/// with 2 to 5 degrees then loses about one sample in 10⁸.
inline constexpr double kWidening = 5;

/// One large sample widens its own page's fence a lot. So where earlier pages show the tail, that
/// fence counts only up to this many times the farthest ordinary sample's distance.
inline constexpr double kWidestVoid = 30;

/// Fewer steps that are not zero give no scale, as in a cell that seldom fires.
inline constexpr Index kFewestMoves = 8;

/// Pixels get a limit this many times as wide, which no 8-bit movie can reach.
inline constexpr double kPixelWidening = 100;

/// A conventional fill value is data if ordinary samples come within this factor of it.
inline constexpr double kPlausibleFactor = 2;

inline constexpr Index kLongestContext = kMargin + kPageRows + kShortestPage;

/// The fences of a channel's earlier pages, the latest first. 0 stands for none.
using Fences = std::array<double, kEarlierPages>;

enum class Verdict : std::uint8_t { kept, declared, glitch, fill_value };

/// Where some samples lie, and how far another must lie to be a glitch among them.
struct Spread {
  double low = kInfinity;
  double high = -kInfinity;

  /// With d the steps between the samples, and κ the greater kurtosis of steps and of samples:
  ///   kNormalFence · rms(d) · (1 + kWidening · max(0, κ - kNormalKurtosis)).
  /// Steps measure what is unpredictable, whatever the trend. It is 0 if there are none.
  double fence = 0;

  /// The steps that are not zero.
  double moves = 0;

  /// False if it is certain that none of the samples is itself a glitch.
  bool may_hold_glitches = false;
};

/// One channel of a page with its margins.
class Page {
 public:
  Page(const Samples& rows, Index channel, const Screening& screening);

  /// That of the ordinary samples. It depends on no other page.
  double fence() const { return spread_.fence; }

  /// Whether any sample may be rejected.
  bool has_suspects() const { return has_marks_ || prominences_.size() > 0; }

  /// Whether any verdict may depend on the earlier pages.
  bool needs_earlier_pages() const;

  using Verdicts = std::array<Verdict, kLongestContext>;
  Verdicts verdicts(const Fences& earlier) const;

 private:
  using Values = Eigen::Array<double, Eigen::Dynamic, 1, Eigen::ColMajor, kLongestContext>;

  template <class Scalar>
  void set_aside_marked_values(const Scalar* values, Index stride, const Screening& screening);
  void set_aside_far_samples();
  double farthest() const { return std::max(spread_.high - middle_, middle_ - spread_.low); }

  Values samples_;
  Values unmarked_;  // neither NaN, declared nor a conventional fill value
  Verdicts marks_{};
  std::array<std::int16_t, kLongestContext> rows_;  // of the unmarked samples
  bool has_marks_ = false;
  bool has_pixels_;
  double middle_ = 0;
  Spread spread_;       // of the ordinary samples: unmarked, and without prominence
  Values prominences_;  // of the unmarked samples, unless all are 0
};

/// Shows of most pages, from their extremes alone, that a Page would have no suspects.
class Glance {
 public:
  /// The channels of a page with its margins that need a closer look. Valid until the next call.
  const std::vector<Index>& doubtful_channels(const Samples& rows, const Screening& screening);

  /// Those that may hold a declared value, or one outside their range from `low` to `high`.
  const std::vector<Index>& channels_beyond(const Samples& rows, const Screening& screening,
                                            const ConstVectorView& low,
                                            const ConstVectorView& high);

 private:
  template <class IsDoubtful>
  const std::vector<Index>& choose(const Samples& rows, const IsDoubtful& is_doubtful);

  std::vector<double> extremes_;
  std::vector<double> copy_;
  std::vector<Index> doubtful_;
};

/// Whether data formats use this value to stand for a missing one.
bool is_conventional_fill(double value);

}  // namespace gaussib::outlier_rule
