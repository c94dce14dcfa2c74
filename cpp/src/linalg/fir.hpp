// Filters applied to every window of a series, without forming the windows.
#pragma once

#include <algorithm>

#include "runtime/lanes.hpp"
#include "runtime/stack.hpp"

namespace gaussib::linalg {
inline constexpr Index kFirBlock = 32;
}

#define GAUSSIB_KERNEL "linalg/fir.inl"
#include "runtime/each_target.hpp"

namespace gaussib::linalg {

/// How many windows of `taps` samples a series holds, if they have the `size` that filters expect.
Index window_count(Index length, Index channels, Index taps, Index size);

/// out.col(t) = filtersᵀ (window - mean) for the window that ends at sample t + taps - 1.
///   series   time x channels, any Eigen expression
///   filters  (taps channels) x count, and `mean` likewise (or empty): newest sample first
///   out      count x (time - taps + 1)
template <class Series>
void filter_windows(const Series& series, const ConstMatrixMap& filters,
                    const ConstVectorView& mean, MatrixMap out, int threads) {
  const Index channels = series.cols();
  const Index taps = filters.rows() / channels;
  if (out.size() == 0) return;
  // Most of the mean comes off the samples, where a large offset costs no digits.
  Vector level = Vector::Zero(channels);
  Vector rest = Vector::Zero(filters.cols());
  if (mean.size() > 0) {
    level = mean.head(channels);
    rest = filters.transpose().lazyProduct(mean - level.replicate(taps, 1));
  }
  const Index piece = round_up(std::max(taps, 8192 / channels), kFirBlock);
  const Index pieces = chunk_size(0.1 * static_cast<double>(piece * (filters.size() + 40)));
  parallel_for(out.cols(), piece * pieces, threads, [&](Index begin, Index end) {
    Matrix centred =
        Matrix::Zero(round_up(std::min(piece, end - begin), kFirBlock) + taps - 1, channels);
    for (Index first = begin; first < end; first += piece) {
      const Index count = std::min(piece, end - first);
      centred.topRows(count + taps - 1) =
          series.middleRows(first, count + taps - 1).template cast<double>().rowwise() -
          level.transpose();
      GAUSSIB_DISPATCH(filter_bank)(centred.data(), centred.rows(), channels, taps, filters.data(),
                                    filters.cols(), count, out.col(first).data());
      out.middleCols(first, count).colwise() -= rest;
    }
  });
}

/// The same for each time x channels matrix of `trials`. Their results follow one another in `out`.
void filter_trials(const StackView& trials, const ConstMatrixMap& filters,
                   const ConstVectorView& mean, double* out, int threads);

}  // namespace gaussib::linalg
