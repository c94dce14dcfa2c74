// Which blocks each fold holds out, which it trains on, and which count as independent.
#pragma once

#include <vector>

#include "estimate/problem.hpp"

namespace gaussib::estimator {

/// Blocks are numbered here in the partition's order, without those that are empty.
class Folds {
 public:
  explicit Folds(const Problem& problem);

  struct Fold {
    std::vector<Index> held;
    std::vector<Index> training;
  };

  HeldOut kind() const { return kind_; }
  const std::vector<Fold>& folds() const { return folds_; }
  Index blocks() const { return shares_.size(); }
  Index slot(Index block) const { return slots_[static_cast<std::size_t>(block)]; }

  /// Each block's share of the weight.
  const Vector& shares() const { return shares_; }

  /// parts x blocks: the shares of the blocks in each independent part, and 0 elsewhere. A part is
  /// a group, or else a block, or several if they are so short that their windows overlap.
  const Matrix& parts() const { return parts_; }

  /// How many equal parts those are worth.
  double effective_parts() const { return 1 / parts_.rowwise().sum().squaredNorm(); }

 private:
  std::vector<Index> stretches(Index count) const;
  std::vector<Index> deal_units(const std::vector<Index>& units, const Vector& unit_shares) const;
  void leave_gaps(Fold& fold, double gap, double least) const;

  HeldOut kind_ = HeldOut::time;
  std::vector<Index> slots_;
  Vector shares_;
  Vector windows_;
  std::vector<Fold> folds_;
  Matrix parts_;
};

}  // namespace gaussib::estimator
