// Glitches and fill values: which samples of a recording become gaps, and which did.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "gaussib/matrix.hpp"

namespace gaussib {

/// Which samples are gaps, besides NaN.
struct GAUSSIB_API Screening {
  /// Values that stand for a gap, in every channel. Each also matches its nearest float.
  std::vector<double> missing;

  /// Whether glitches, and fill values that are not in `missing`, are kept as data.
  bool keep_outliers = false;

  /// Whether channels are pixels, in which a glitch must lie much farther out: whatever crosses a
  /// still scene is brief and far from the noise too.
  bool has_pixels = false;

  /// Whether `missing` holds this value.
  bool declares(double value) const;
};

/// A sample that became a gap. All numbers count from 0, and the channels of a target follow those
/// of its series.
struct Outlier {
  Index trial = 0;
  Index row = 0;
  Index channel = 0;
  double value = 0;
};

/// The rows that hold outliers of one kind. Iterating gives the first few, each by the first of
/// its channels that does.
class GAUSSIB_API OutlierRows {
 public:
  static constexpr Index kMostNamed = 12;

  OutlierRows() = default;

  /// `count` rows, of which `named` lists the first, up to kMostNamed.
  OutlierRows(Index count, const Outlier* named);

  /// All such rows, named or not.
  Index count() const { return count_; }
  const Outlier* begin() const { return named_.data(); }
  const Outlier* end() const { return begin() + std::min(count_, kMostNamed); }

  /// Counts a row that follows all the others.
  void add(const Outlier& outlier);

  /// Counts rows that follow all the others, and whose trials and rows count from these.
  void add(const OutlierRows& later, Index first_trial = 0, Index first_row = 0);

 private:
  Index count_ = 0;
  std::array<Outlier, kMostNamed> named_;
};

/// What was recognised in a recording. Values that were declared missing are not counted.
struct Outliers {
  /// Rare, brief samples that lie far beyond what the tail of their neighbours can explain.
  OutlierRows glitches;

  /// Values such as -9999 or 1e20, where no ordinary neighbour comes near them.
  OutlierRows fill_values;

  /// As OutlierRows::add.
  void add(const Outliers& later, Index first_trial = 0, Index first_row = 0) {
    glitches.add(later.glitches, first_trial, first_row);
    fill_values.add(later.fill_values, first_trial, first_row);
  }
};

}  // namespace gaussib
