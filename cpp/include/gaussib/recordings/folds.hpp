// How well modes that were found in part of a recording hold in the rest.
#pragma once

#include <algorithm>
#include <vector>

#include "gaussib/recordings/mode_pairs.hpp"
#include "gaussib/recordings/summary.hpp"

namespace gaussib {

/// Consecutive stretches of whole blocks, as nearly equal as those allow.
class Folds {
 public:
  static constexpr Index kCount = 5;

  Folds(const Summary& summary, const Windows& used)
      : summary_(summary), used_(used), fold_of_(static_cast<std::size_t>(summary.capacity())) {
    const auto total = static_cast<double>(summary.windows());
    double before = 0;
    for (const Index block : summary.filled()) {
      const double windows = summary.block(block).counts().windows;
      const auto part = static_cast<Index>((before + windows / 2) / total * kCount);
      if (sizes_.empty() || part > last_part_) sizes_.push_back(0);
      last_part_ = part;
      fold_of_[static_cast<std::size_t>(block)] = count() - 1;
      sizes_.back() += summary.block(block).windows();
      before += windows;
    }
  }

  Index count() const { return static_cast<Index>(sizes_.size()); }

  /// The fewest windows that any fold leaves to train on.
  Index smallest_training() const {
    return summary_.windows() - *std::max_element(sizes_.begin(), sizes_.end());
  }

  struct Heldout {
    Vector correlations;  // Each fold's, about its own mean, averaged by its share of the windows.
    Vector shares;
    Matrix means_x;  // a column per fold
    Matrix means_y;
  };

  /// Finds the leading `modes` modes without each fold in turn, and correlates them within it.
  Heldout hold_out(Index modes, double shrinkage, int threads) const {
    const Index n = used_.past * summary_.stacking().channels_x();
    const Index m = used_.future * summary_.stacking().channels_y();
    Heldout out{{}, Vector::Zero(count()), Matrix::Zero(n, count()), Matrix::Zero(m, count())};
    Matrix correlations = Matrix::Zero(modes, count());
    const auto test = [&](Index fold, Block& work) {
      if (sizes_[static_cast<std::size_t>(fold)] < 3) return;
      const ModePairs pairs = train(fold, modes, shrinkage, threads, work);
      const WindowCovariances held = covariances(fold, true, work);
      const Vector spread = paired_forms(pairs.x, held.x, pairs.x)
                                .cwiseProduct(paired_forms(pairs.y, held.y, pairs.y));
      const Vector shared = paired_forms(pairs.y, held.yx, pairs.x);
      for (Index i = 0; i < modes; ++i) {
        if (!(spread[i] > kEpsilon)) continue;  // constant within this fold
        correlations(i, fold) = std::clamp(shared[i] / std::sqrt(spread[i]), -1.0, 1.0);
      }
      out.shares[fold] = held.counts.weight;
      out.means_x.col(fold) = held.mean_x;
      out.means_y.col(fold) = held.mean_y;
    };

    // Beyond the largest size, the BLAS's threads do as well, in a fraction of the memory.
    constexpr Index kSmallestInParallel = 40;
    constexpr Index kLargestInParallel = 2048;
    const Index size = std::max(n, m);
    const lapack::SerialBlas serial(size <= kLargestInParallel || threads == 1);
    const bool in_parallel = size >= kSmallestInParallel && size <= kLargestInParallel;
    parallel_for(count(), in_parallel ? 1 : count(), serial.callers(threads),
                 [&](Index begin, Index end) {
                   Block work(summary_.stacking());
                   for (Index fold = begin; fold < end; ++fold) test(fold, work);
                 });
    if (out.shares.sum() > 0) out.shares /= out.shares.sum();
    out.correlations = correlations.lazyProduct(out.shares);
    return out;
  }

 private:
  WindowCovariances covariances(Index fold, bool inside, Block& work) const {
    const auto times = [&](Index block) {
      return (fold_of_[static_cast<std::size_t>(block)] == fold) == inside ? 1.0 : 0.0;
    };
    return summary_.covariances(used_, times, work);
  }

  ModePairs train(Index fold, Index modes, double shrinkage, int threads, Block& work) const {
    WindowCovariances rest = covariances(fold, false, work);
    rest.scale_correlations(1 - shrinkage);
    return PairedSource(rest.view(), kAllModes, threads).pairs(modes);
  }

  const Summary& summary_;
  Windows used_;
  std::vector<Index> fold_of_;
  std::vector<Index> sizes_;
  Index last_part_ = 0;
};

}  // namespace gaussib
