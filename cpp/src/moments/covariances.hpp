// The covariances of the explicit windows, from their sums.
#pragma once

#include <algorithm>
#include <cmath>

#include "dense/whitened.hpp"
#include "moments/block.hpp"

#define GAUSSIB_KERNEL "moments/covariances.inl"
#include "runtime/each_target.hpp"

namespace gaussib {

/// Divided by N - 1, or with weights by Σw - Σw²/Σw. X is newest sample first.
class WindowCovariances {
  Buffer<> storage_;

 public:
  /// Spends `sums`. `used` may have a shorter past and future than the windows that were summed.
  /// `resolution` is the relative spacing of the numbers in which the samples came.
  WindowCovariances(Block& sums, const Stacking& stacking, const Windows& used, const Vector& level,
                    double resolution);

  /// Multiplies all but the variances by `factor`.
  void scale_correlations(double factor);

  /// Of X above Y.
  Matrix joint() const;

  auto xy() const { return yx.transpose(); }
  Covariances view() const { return {strided(x), strided(y), strided(xy()), precision}; }

  MatrixMap x;
  MatrixMap y;
  MatrixMap yx;
  Vector mean_x;
  Vector mean_y;
  Counts counts;
  double precision = kEpsilon;  // the relative error of the entries

  /// A column that was given as constant at some step because rounding drowns it, or -1.
  Index drowned_column = -1;

 private:
  static constexpr double kCoarsest = 1e-6;
  static constexpr double kCoarsestGrain = 1e-9;

  struct Side {
    const Strip& strip;
    Index first_slot;
    Index step;
    Index steps;

    /// Calls use(variable, slot, channel).
    template <class Use>
    void for_each(const Use& use) const {
      const Index channels = strip.channels;
      for (Index i = 0; i < steps; ++i) {
        for (Index c = 0; c < channels; ++c) use(i * channels + c, first_slot + i * step + c, c);
      }
    }
  };

  WindowCovariances(Index n, Index m);
};

}  // namespace gaussib
