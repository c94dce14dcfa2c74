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
                    double resolution)
      : WindowCovariances(used.past * stacking.channels_x(), used.future * stacking.channels_y()) {
    counts = sums.counts();
    const Expanded expanded = sums.expand();
    const Vector centre = expanded.sums / counts.weight;
    const double divisor = counts.weight - counts.squared_weight / counts.weight;
    const Side side_x{stacking.strip_x(), stacking.slot_x(0), -stacking.channels_x(), used.past};
    const Side side_y{stacking.strip_y(), stacking.slot_y(0), stacking.channels_y(), used.future};

    const Vector roots = std::sqrt(counts.weight) * centre;
    const auto write = [&](const Side& rows, const Side& columns, MatrixMap& cov) {
      columns.for_each([&](Index j, Index slot, Index /*channel*/) {
        GAUSSIB_DISPATCH(centre_products)(&expanded.products.coeffRef(rows.first_slot, slot),
                                          &roots[rows.first_slot], roots[slot], 1 / divisor,
                                          rows.strip.channels, rows.step, rows.steps,
                                          cov.col(j).data());
      });
    };
    write(side_x, side_x, x);
    write(side_y, side_y, y);
    write(side_y, side_x, yx);

    const double rounding = kEpsilon * (4 + 0.5 * std::sqrt(counts.additions));
    const auto finish = [&](const Side& side, MatrixMap& cov, Vector& mean, auto&& cross) {
      side.for_each([&](Index i, Index slot, Index channel) {
        const Index column = side.strip.column + channel;
        mean[i] = level[column] + centre[slot];
        const double error = rounding * expanded.largest[slot] / counts.weight;
        if (!std::isfinite(error)) refuse("the samples are too large: their squares overflow");
        if (kCoarsest * cov(i, i) > error) {
          const double grain = resolution * resolution * (mean[i] * mean[i] / cov(i, i) + 1);
          precision = std::max(precision, error / cov(i, i) + std::min(grain, kCoarsestGrain));
        } else {
          if (error > 0) drowned_column = column;
          cov.row(i).setZero();
          cov.col(i).setZero();
          cross.col(i).setZero();
        }
      });
    };
    finish(side_x, x, mean_x, yx);
    finish(side_y, y, mean_y, yx.transpose());
  }

  /// Multiplies all but the variances by `factor`.
  void scale_correlations(double factor) {
    if (factor == 1) return;
    for (MatrixMap* cov : {&x, &y}) {
      const Vector variances = cov->diagonal();
      *cov *= factor;
      cov->diagonal() = variances;
    }
    yx *= factor;
  }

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

  WindowCovariances(Index n, Index m)
      : storage_(n * n + m * m + n * m),
        x(storage_.data(), n, n),
        y(x.data() + n * n, m, m),
        yx(y.data() + m * m, m, n),
        mean_x(n),
        mean_y(m) {}
};

}  // namespace gaussib
