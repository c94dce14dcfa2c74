// How well modes that were found in part of a recording hold in the rest.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "dense/solve.hpp"
#include "estimate/mode_pairs.hpp"
#include "moments/summary.hpp"

namespace gaussib {

/// Consecutive stretches of whole blocks, as nearly equal as those allow.
class Folds {
 public:
  static constexpr Index kCount = 5;

  Folds(const Summary& summary, const Windows& used)
      : summary_(summary), used_(used), fold_of_(static_cast<std::size_t>(summary.capacity())) {
    const auto total = static_cast<double>(summary.windows());
    double before = 0;
    Index last_part = -1;
    for (const Index block : summary.filled()) {
      const double windows = summary.block(block).counts().windows;
      const auto part = static_cast<Index>((before + windows / 2) / total * kCount);
      if (part > last_part) sizes_.push_back(0);
      last_part = part;
      fold_of_[static_cast<std::size_t>(block)] = count() - 1;
      sizes_.back() += summary.block(block).windows();
      before += windows;
    }
  }

  Index count() const { return static_cast<Index>(sizes_.size()); }

  /// If so, the BLAS's own threads are best left asleep around hold_out().
  bool run_in_parallel() const { return std::max(size_x(), size_y()) <= kLargestInParallel; }

  /// Finds the leading count_modes() modes without each fold in turn, and correlates them within
  /// it, about its own mean. Returns the average over the folds, by their weight. The first call of
  /// count_modes() may be slow: it runs beside the folds' solves.
  Vector hold_out(const std::function<Index()>& count_modes, double shrinkage, int threads) const {
    Vector shares = Vector::Zero(count());
    Matrix correlations = Matrix::Zero(std::min(size_x(), size_y()), count());
    const auto test = [&](Index fold, const ModePairs& pairs, Block& work) {
      if (sizes_[static_cast<std::size_t>(fold)] < 3) return;
      const WindowCovariances held = covariances(fold, true, work);
      const Vector spread = paired_forms(pairs.x, held.x, pairs.x)
                                .cwiseProduct(paired_forms(pairs.y, held.y, pairs.y));
      const Vector shared = paired_forms(pairs.y, held.yx, pairs.x);
      for (Index i = 0; i < shared.size(); ++i) {
        if (!(spread[i] > kEpsilon)) continue;  // constant within this fold
        correlations(i, fold) = std::clamp(shared[i] / std::sqrt(spread[i]), -1.0, 1.0);
      }
      shares[fold] = held.counts.weight;
    };

    const ThreadLimit limit(threads);
    if (std::max(size_x(), size_y()) <= kLargestInLanes) {
      Block work(summary_.stacking());
      const Batch trained = train_together(shrinkage, work);
      for (Index fold = 0; fold < count(); ++fold) {
        test(fold, pairs_of(trained.source(), fold, count_modes()), work);
      }
    } else {
      parallel_for(count() + 1, 1, threads, [&](Index task, Index /*end*/) {
        if (task == 0) {
          count_modes();
          return;
        }
        Block work(summary_.stacking());
        const ModePairs pairs = [&] {
          const PairedSource trained(training(task - 1, shrinkage, work).view(), kAllModes,
                                     threads);
          return trained.pairs(count_modes());
        }();
        test(task - 1, pairs, work);
      });
    }
    if (shares.sum() > 0) shares /= shares.sum();
    return correlations.topRows(count_modes()).lazyProduct(shares);
  }

 private:
  // Small folds are solved one to a SIMD lane, and middling ones one to a thread. For the largest,
  // the BLAS's threads do as well in a fraction of the memory.
  static constexpr Index kLargestInLanes = 32;
  static constexpr Index kLargestInParallel = 2048;

  Index size_x() const { return used_.past * summary_.stacking().channels_x(); }
  Index size_y() const { return used_.future * summary_.stacking().channels_y(); }

  WindowCovariances covariances(Index fold, bool inside, Block& work) const {
    const auto times = [&](Index block) {
      return (fold_of_[static_cast<std::size_t>(block)] == fold) == inside ? 1.0 : 0.0;
    };
    return summary_.covariances(used_, times, work);
  }

  WindowCovariances training(Index fold, double shrinkage, Block& work) const {
    WindowCovariances rest = covariances(fold, false, work);
    rest.scale_correlations(1 - shrinkage);
    return rest;
  }

  Batch train_together(double shrinkage, Block& work) const {
    const Index n = size_x();
    const Index m = size_y();
    Matrix x(n, n * count());
    Matrix y(m, m * count());
    Matrix yx(m, n * count());
    Options options{{Errors::raise, 1}};
    for (Index fold = 0; fold < count(); ++fold) {
      const WindowCovariances rest = training(fold, shrinkage, work);
      x.middleCols(fold * n, n) = rest.x;
      y.middleCols(fold * m, m) = rest.y;
      yx.middleCols(fold * n, n) = rest.yx;
      options.precision = std::max(options.precision, rest.precision);
    }
    const Shape shape = {count()};
    return solve_batch(StackView::packed(x.data(), n, n, shape),
                       StackView::packed(y.data(), m, m, shape),
                       StackView::packed(yx.data(), m, n, shape).transposed(), options);
  }

  const Summary& summary_;
  Windows used_;
  std::vector<Index> fold_of_;
  std::vector<Index> sizes_;
};

}  // namespace gaussib
