// The mean window before a spike. Unlike Moments, it needs no covariance of the windows.
#pragma once

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <utility>
#include <vector>

#include "entropy/window_matrix.hpp"
#include "linalg/backend.hpp"

namespace gaussib {

/// Sums over the windows of `past` samples, each paired with the counts `lag` bins after its newest
/// sample. Those with NaN in either are left out.
class TriggeredAverage {
 public:
  TriggeredAverage(Index channels, Index cells, Index past, Index lag);

  /// One trial: time x channels and time x cells.
  void add(const StackView& stimulus, const StackView& counts, int threads = 0);

  double windows() const { return total_.counts[cells_]; }
  Vector spikes() const { return total_.counts.head(cells_); }

  /// (past channels) x cells, newest sample first: the mean before a spike, less the overall mean.
  Matrix averages() const;

 private:
  static constexpr Index kMostParts = 8;

  /// The last cell fires once in every window, and so gives the overall mean.
  struct Sums {
    Matrix products;
    Vector counts;
  };

  Sums empty_sums() const;

  /// Whether each age is worth a matrix product.
  bool is_wide() const { return channels_ >= 16 && cells_ >= 8; }

  static void read(const StackView& series, Index first, View rows);

  /// A typical value of each channel, which comes off the samples so that an offset costs no
  /// digits.
  Vector level_of(const StackView& stimulus) const;

  /// Zeroes each row with NaN, and the weights of the `span` windows that it lies in.
  static void drop_gaps(const char* name, View rows, Index span, View weights);

  /// Over the windows whose newest sample lies in [begin, end).
  Sums sums_of(const StackView& stimulus, const StackView& counts, Index begin, Index end) const;

  Index channels_;
  Index cells_;
  Index past_;
  Index lag_;
  Vector level_;
  Sums total_;
};

}  // namespace gaussib
