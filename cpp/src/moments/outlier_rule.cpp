#include "moments/outlier_rule.hpp"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <cstring>
#include <functional>
#include <limits>

#include "runtime/lanes.hpp"

namespace gaussib::outlier_rule {

/// Sums over consecutive samples: of their steps d, and of their distances u from the first.
template <class T>
struct PowerSums {
  T moves;
  T least_d2;  // that is not zero
  T d2, d4, u1, u2, u3, u4;
};

}  // namespace gaussib::outlier_rule

#define GAUSSIB_KERNEL "moments/outlier_rule.inl"
#include "runtime/each_target.hpp"

namespace gaussib::outlier_rule {
namespace {

constexpr Index most_glitches(Index samples) { return (samples + kRarity - 1) / kRarity; }
constexpr Index kMostGlitches = most_glitches(kLongestContext);

constexpr double square(double value) { return value * value; }

/// No conventional fill value is nearer to 0.
constexpr double kLeastFill = 9;

/// Compared as floats, in which many files store them.
class ConventionalFills {
 public:
  ConventionalFills() {
    // All nines, in the 7 digits that a float holds. 9, 99 and 9.99 are too often data.
    for (int whole = 1; whole <= 7; ++whole) {
      for (int decimals = whole == 1 ? 1 : 0; whole + decimals <= 7; ++decimals) {
        const double nines = std::pow(10.0, whole) - std::pow(10.0, -decimals);
        add(-nines);
        if (nines > 99) add(nines);
      }
    }
    // CMIP, the habits of Fortran, GRIB, netCDF and rasters.
    for (const double huge : {1e20, 1e30, 1e31, 1e32, 1e33, 1e34, 1e35, 1e36, 1e37, 1e38, 9.999e20,
                              9.96921e36, double{std::numeric_limits<float>::max()}}) {
      add(huge);
      add(-huge);
    }
    // Well logs, and 16-bit integers, whose largest value is more often a saturated sensor.
    for (const double value : {-999.25, -32767.0, -32768.0}) add(value);
  }

  bool holds(double value) const {
    if (std::abs(value) < kLeastFill) return false;
    const auto rounded = static_cast<float>(value);
    return prefixes_[prefix(rounded)] &&
           std::find(values_.data(), values_.data() + count_, rounded) != values_.data() + count_;
  }

 private:
  static std::uint32_t prefix(float value) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    return bits >> 16U;
  }

  void add(double value) {
    values_.at(count_++) = static_cast<float>(value);
    prefixes_.set(prefix(static_cast<float>(value)));
  }

  std::array<float, 80> values_{};
  std::size_t count_ = 0;
  std::bitset<1U << 16U> prefixes_;
};

const ConventionalFills& conventional_fills() {
  static const ConventionalFills fills;
  return fills;
}

using Values = Eigen::Array<double, Eigen::Dynamic, 1, Eigen::ColMajor, kLongestContext>;

Spread spread_of(const Values& samples) {
  Spread spread{samples.minCoeff(), samples.maxCoeff()};
  const double range = spread.high - spread.low;
  if (!std::isnormal(range)) return spread;
  const PowerSums sums = GAUSSIB_DISPATCH(sum_powers)(samples.data(), samples.size(), 1 / range);
  const auto count = static_cast<double>(samples.size());
  const double steps = count - 1;
  const double mean = sums.u1 / count;
  const double second = sums.u2 - mean * sums.u1;
  const double fourth = sums.u4 - mean * (4 * sums.u3 - mean * (6 * sums.u2 - 3 * mean * sums.u1));
  const double step_kurtosis = steps * sums.d4 / square(sums.d2);
  const double kurtosis = std::max(step_kurtosis, count * fourth / square(second));
  const double widening = 1 + kWidening * std::max(0.0, kurtosis - kNormalKurtosis);
  spread.fence = kNormalFence * range * std::sqrt(sums.d2 / steps) * widening;
  spread.moves = sums.moves;

  // Two bounds spare most samples the search. However few of the steps are moves, as in counts, a
  // fence is at least kNormalFence / √kNormalKurtosis times the least. And glitches raise the
  // steps' kurtosis least when there are the most, g: their 2g steps then hold over 0.9 of Σ d².
  const auto most = static_cast<double>(most_glitches(samples.size()));
  spread.may_hold_glitches = square(kNormalFence) / kNormalKurtosis * sums.least_d2 < 1 &&
                             step_kurtosis > square(0.9) * steps / (2 * most);
  return spread;
}

/// The median of a few evenly spaced samples. Glitches are too rare to move it.
double middle_of(const Values& samples) {
  constexpr Index kProbes = 2 * kMostGlitches + 1;
  std::array<double, kProbes> probes{};
  const Index count = std::min(kProbes, samples.size());
  for (Index i = 0; i < count; ++i) probes[i] = samples[i * samples.size() / count];
  std::nth_element(probes.begin(), probes.begin() + count / 2, probes.begin() + count);
  return probes[count / 2];
}

/// The lower median of the fences that exist, or 0.
double typical(Fences fences) {
  std::sort(fences.begin(), fences.end(), std::greater<>());
  return fences[std::count_if(fences.begin(), fences.end(), [](double f) { return f > 0; }) / 2];
}

/// For each sample farther than `farthest`, its distance over the square of the length of the run
/// of such samples that it is in: the longer an excursion, the likelier it is real. Else 0.
/// A run of several that reaches either end may go on, as after a step, and so counts as long.
Values prominence(const Values& distances, double farthest) {
  Values result = Values::Zero(distances.size());
  for (Index first = 0; first < distances.size(); ++first) {
    Index run = 0;
    while (first + run < distances.size() && distances[first + run] > farthest) ++run;
    if (run == 0) continue;
    const bool is_open = run > 1 && (first == 0 || first + run == distances.size());
    const auto length = static_cast<double>(is_open ? kMargin : run);
    result.segment(first, run) = distances.segment(first, run) / square(length);
    first += run;
  }
  return result;
}

/// Whether samples from `low` to `high` come within kPlausibleFactor of a value.
bool is_plausible(double value, double low, double high) {
  const double near = value / kPlausibleFactor;
  const double far = value * kPlausibleFactor;
  return high >= std::min(near, far) && low <= std::max(near, far);
}

/// The extremes of a channel, in each of several groups of its samples and in all.
struct Extremes {
  const double* lows;
  const double* highs;
  Index groups;
  Index stride;
  double low = kInfinity;
  double high = -kInfinity;

  void combine() {
    for (Index i = 0; i < groups * stride; i += stride) {
      low = std::min(low, lows[i]);
      high = std::max(high, highs[i]);
    }
  }

  bool may_hold_declared(const Screening& screening) const {
    return std::any_of(screening.missing.begin(), screening.missing.end(), [&](double value) {
      const double rounded = static_cast<float>(value);
      return std::max(value, rounded) >= low && std::min(value, rounded) <= high;
    });
  }

  /// If more groups are wide than there can be glitches, one of those is ordinary. A glitch would
  /// lie kVoid times its half-width away, and so would not let it be wide.
  bool may_hold_outliers(Index samples) const {
    const ConventionalFills& fills = conventional_fills();
    Index wide = 0;
    for (Index i = 0; i < groups * stride; i += stride) {
      if (fills.holds(lows[i]) || fills.holds(highs[i])) return true;
      wide += kVoid * (highs[i] - lows[i]) / 2 >= high - low ? 1 : 0;
    }
    return wide <= most_glitches(samples);
  }
};

}  // namespace

Page::Page(const Samples& rows, Index channel, const Screening& screening)
    : samples_(rows.length), has_pixels_(screening.has_pixels) {
  const Index at = channel * rows.channel_stride;
  if (rows.is_float) {
    set_aside_marked_values(static_cast<const float*>(rows.data) + at, rows.time_stride, screening);
  } else {
    set_aside_marked_values(static_cast<const double*>(rows.data) + at, rows.time_stride,
                            screening);
  }
  if (unmarked_.size() == 0) return;
  spread_ = spread_of(unmarked_);
  if (has_marks_ || spread_.may_hold_glitches) middle_ = middle_of(unmarked_);
  if (spread_.may_hold_glitches) set_aside_far_samples();
}

template <class Scalar>
void Page::set_aside_marked_values(const Scalar* values, Index stride, const Screening& screening) {
  const ConventionalFills& fills = conventional_fills();
  const bool declares_any = !screening.missing.empty();
  const bool keeps = screening.keep_outliers;
  const Index count = samples_.size();
  unmarked_.resize(count);
  Index size = 0;
  for (Index row = 0; row < count; ++row) {
    const double sample = samples_[row] = values[row * stride];
    if (declares_any && screening.declares(sample)) {
      marks_[row] = Verdict::declared;
      has_marks_ = true;
    } else if (keeps || std::isnan(sample)) {
      continue;
    } else if (fills.holds(sample)) {
      marks_[row] = Verdict::fill_value;
      has_marks_ = true;
    } else {
      rows_[size] = static_cast<std::int16_t>(row);
      unmarked_[size++] = sample;
    }
  }
  unmarked_.conservativeResize(size);
}

// Finds the most samples that lie beyond a void, and beyond the fence of the rest.
void Page::set_aside_far_samples() {
  const Values distances = (unmarked_ - middle_).abs();
  const Index most = most_glitches(distances.size());
  std::array<double, kMostGlitches + 1> largest{};
  std::partial_sort_copy(distances.begin(), distances.end(), largest.begin(),
                         largest.begin() + most + 1, std::greater<>());
  for (Index count = most; count > 0; --count) {
    const double farthest = largest[count];
    if (largest[count - 1] <= kVoid * farthest) continue;
    Values rest(distances.size() - count);
    for (Index i = 0, kept = 0; i < distances.size(); ++i) {
      if (distances[i] <= farthest) rest[kept++] = unmarked_[i];
    }
    const Spread spread = spread_of(rest);
    const Values prominences = prominence(distances, farthest);
    const double fence = std::min(spread.fence, kWidestVoid * farthest);
    if (spread.moves >= kFewestMoves && (prominences > fence).count() == count) {
      spread_ = spread;
      prominences_ = prominences;
      return;
    }
  }
}

bool Page::needs_earlier_pages() const {
  if (prominences_.size() > 0) return true;
  for (Index row = 0; row < samples_.size(); ++row) {
    if (marks_[row] == Verdict::fill_value &&
        is_plausible(samples_[row], spread_.low, spread_.high)) {
      return true;
    }
  }
  return false;
}

Page::Verdicts Page::verdicts(const Fences& earlier) const {
  double limit = kInfinity;
  if (spread_.moves >= kFewestMoves) {
    // With no earlier page to go by, the fewer the moves, the less is known of the tail.
    const double usual = typical(earlier);
    const double fence = usual > 0
                             ? std::max(std::min(spread_.fence, kWidestVoid * farthest()), usual)
                             : spread_.fence * std::max(1.0, std::sqrt(kPageRows / spread_.moves));
    limit = std::max(kVoid * farthest(), fence);
    if (has_pixels_) limit *= kPixelWidening;
  }
  Verdicts verdicts = marks_;
  for (Index i = 0; i < prominences_.size(); ++i) {
    if (prominences_[i] > limit) verdicts[rows_[i]] = Verdict::glitch;
  }
  for (Index row = 0; row < samples_.size(); ++row) {
    if (marks_[row] == Verdict::fill_value && std::abs(samples_[row] - middle_) <= limit &&
        is_plausible(samples_[row], spread_.low, spread_.high)) {
      verdicts[row] = Verdict::kept;
    }
  }
  return verdicts;
}

template <class IsDoubtful>
const std::vector<Index>& Glance::choose(const Samples& rows, const IsDoubtful& is_doubtful) {
  // Row r is in group r mod `groups`, so that each group spans the page. Two may be narrow.
  const Index groups = most_glitches(rows.length) + 3;
  doubtful_.clear();
  const auto look = [&](const auto* values, Index first, Index channels) {
    using Scalar = std::decay_t<decltype(*values)>;
    extremes_.resize(2 * groups * channels);
    double* lows = extremes_.data();
    double* highs = lows + groups * channels;
    GAUSSIB_DISPATCH(fold_extremes<Scalar>)
    (values, rows.length * channels, groups * channels, lows, highs);
    for (Index c = 0; c < channels; ++c) {
      Extremes extremes{lows + c, highs + c, groups, channels};
      extremes.combine();
      if (is_doubtful(first + c, extremes)) doubtful_.push_back(first + c);
    }
  };
  const auto look_in_place = [&](Index first, Index channels) {
    const Index at = first * rows.channel_stride;
    if (rows.is_float) return look(static_cast<const float*>(rows.data) + at, first, channels);
    return look(static_cast<const double*>(rows.data) + at, first, channels);
  };
  if (rows.time_stride == 1) {
    for (Index c = 0; c < rows.channels; ++c) look_in_place(c, 1);
  } else if (rows.channel_stride == 1 && rows.time_stride == rows.channels) {
    look_in_place(0, rows.channels);
  } else {
    copy_.resize(rows.length * rows.channels);
    rows.copy_rows(0, rows.length, copy_.data());
    look(copy_.data(), 0, rows.channels);
  }
  return doubtful_;
}

const std::vector<Index>& Glance::doubtful_channels(const Samples& rows,
                                                    const Screening& screening) {
  return choose(rows, [&](Index /*channel*/, const Extremes& extremes) {
    return extremes.may_hold_declared(screening) ||
           (!screening.keep_outliers && extremes.may_hold_outliers(rows.length));
  });
}

const std::vector<Index>& Glance::channels_beyond(const Samples& rows, const Screening& screening,
                                                  const ConstVectorView& low,
                                                  const ConstVectorView& high) {
  return choose(rows, [&](Index channel, const Extremes& extremes) {
    return extremes.may_hold_declared(screening) || extremes.low < low[channel] ||
           extremes.high > high[channel];
  });
}

bool is_conventional_fill(double value) { return conventional_fills().holds(value); }

}  // namespace gaussib::outlier_rule
