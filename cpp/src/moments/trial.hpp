// A caller's samples, and the runs of windows in them that touch no gap.
#pragma once

#include <atomic>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "gaussib/outliers.hpp"
#include "moments/windows.hpp"
#include "runtime/parallel.hpp"

#define GAUSSIB_KERNEL "moments/trial.inl"
#include "runtime/each_target.hpp"

namespace gaussib {

/// A view of time x channels, in doubles or floats. Strides count elements. NaN is a gap.
struct Samples {
  const void* data = nullptr;
  bool is_float = false;
  Index length = 0;
  Index channels = 0;
  Index time_stride = 0;
  Index channel_stride = 0;

  /// Any Eigen matrix of doubles or floats that has storage of its own.
  template <class Dense>
  static Samples of(const Dense& a) {
    using Scalar = typename Dense::Scalar;
    constexpr bool kIsFloat = std::is_same_v<Scalar, float>;
    static_assert(kIsFloat || std::is_same_v<Scalar, double>, "samples must be double or float");
    return {a.data(), kIsFloat, a.rows(), a.cols(), a.rowStride(), a.colStride()};
  }

  double operator()(Index row, Index channel) const {
    const Index at = row * time_stride + channel * channel_stride;
    return is_float ? static_cast<const float*>(data)[at] : static_cast<const double*>(data)[at];
  }

  /// `count` rows from `first`.
  Samples rows(Index first, Index count) const {
    if (channels == 0) return *this;
    const char* start = static_cast<const char*>(data) + first * time_stride * (is_float ? 4 : 8);
    return {start, is_float, count, channels, time_stride, channel_stride};
  }

  /// Copies `count` rows from `first`, one after another.
  void copy_rows(Index first, Index count, double* out) const {
    for_each_line(first, count, [&](const auto* from, Index size, Index step, Index at, Index by) {
      if (step == 1 && by == 1) {
        std::copy_n(from, size, out + at);
      } else {
        for (Index i = 0; i < size; ++i) out[at + i * by] = from[i * step];
      }
    });
  }

  /// No sample may be this large, so that sums of squares stay finite.
  static constexpr double kTooLarge = 0x1p500;

  /// Whether these rows hold no NaN, and nothing that is too large.
  bool are_finite(Index first, Index count) const {
    bool finite = true;
    for_each_line(first, count, [&](const auto* from, Index size, Index step, Index, Index) {
      using Scalar = std::decay_t<decltype(*from)>;
      const auto limit = static_cast<Scalar>(sizeof(Scalar) == 4 ? kInfinity : kTooLarge);
      finite = finite && GAUSSIB_DISPATCH(all_below<Scalar>)(from, size, step, limit);
    });
    return finite;
  }

  /// Whether any sample is NaN. What is too large is refused, unless it is declared missing;
  /// `rows_before` and `trial` say where.
  bool has_gaps(const char* name, Index trial, Index rows_before, int threads,
                const Screening& screening = {}) const {
    std::atomic<bool> gaps{false};
    const Index chunk = chunk_size(0.4 * static_cast<double>(channels));
    parallel_for(length, chunk, threads, [&](Index begin, Index end) {
      if (are_finite(begin, end - begin)) return;
      gaps = true;
      for (Index row = begin; row < end; ++row) {
        for (Index channel = 0; channel < channels; ++channel) {
          const double sample = std::abs((*this)(row, channel));
          if (!(sample >= kTooLarge) || screening.declares((*this)(row, channel))) continue;
          refuse(name, " holds ",
                 std::isinf(sample) ? "infinity" : "a value whose square overflows", " in channel ",
                 channel, " at row ", rows_before + row, " of trial ", trial,
                 "; mark a missing sample with NaN");
        }
      }
    });
    return gaps;
  }

 private:
  // Calls use(from, size, step, place, place_step) on lines along the smaller stride. The places
  // are those in a row-major copy.
  template <class Use>
  void for_each_line(Index first, Index count, const Use& use) const {
    const auto walk = [&](const auto* start) {
      if (time_stride == channels && (channel_stride == 1 || channels == 1)) {
        use(start, count * channels, 1, 0, 1);
      } else if (channels > 1 && std::abs(channel_stride) <= std::abs(time_stride)) {
        for (Index t = 0; t < count; ++t) {
          use(start + t * time_stride, channels, channel_stride, t * channels, 1);
        }
      } else {
        for (Index c = 0; c < channels; ++c) {
          use(start + c * channel_stride, count, time_stride, c, channels);
        }
      }
    };
    if (is_float) {
      walk(static_cast<const float*>(data) + first * time_stride);
    } else {
      walk(static_cast<const double*>(data) + first * time_stride);
    }
  }
};

struct Trial {
  Samples series;
  Samples target;  // without channels if the series is its own target
  double weight = 1;
  Index group = kOwnGroup;
  bool has_gaps = true;  // false only if it is known to hold no NaN

  Trial rows(Index first, Index count) const {
    return {series.rows(first, count), target.rows(first, count), weight, group, has_gaps};
  }

  const Samples& source_of(const Strip& strip) const { return strip.of_target ? target : series; }
  const Samples& source_y() const { return target.channels > 0 ? target : series; }
};

/// Consecutive windows of a trial, numbered by the rows at which they start.
struct Run {
  const Trial* trial;
  Index first;
  Index count;
};

/// Calls use(Run) on each longest run of windows whose X and Y hold no gap.
template <class Use>
void for_each_run(const Trial& trial, const Windows& windows, bool has_gaps, const Use& use) {
  const Index count = windows.count_in(trial.series.length);
  Index start = 0;
  if (has_gaps && count > 0) {
    // Window i is the first that reaches step i + steps - 1 of each side, and a gap there spoils
    // every window up to i + steps - 1.
    const auto visit = [&](const Samples& samples, Index first, Index steps, Index window) {
      const Index step = window + steps - 1;
      if (step < 0 || samples.are_finite(first + step, 1)) return;
      if (window > start) use(Run{&trial, start, window - start});
      start = std::max(start, step + 1);
    };
    for (Index window = 1 - std::max(windows.past, windows.future); window < count; ++window) {
      visit(trial.series, windows.first_x(), windows.past, window);
      visit(trial.source_y(), windows.first_y(), windows.future, window);
    }
  }
  if (start < count) use(Run{&trial, start, count - start});
}

}  // namespace gaussib
