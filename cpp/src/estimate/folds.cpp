#include "estimate/folds.hpp"

#include <algorithm>
#include <numeric>

#include "estimate/constants.hpp"
#include "estimate/mode_pairs.hpp"

namespace gaussib::estimator {
namespace {

/// Σ mᵀ Σ⁻¹ m over the columns m of `means`.
double white_squares(Matrix cov, Matrix means, double precision) {
  if (!factor_with_ridge(cov, cov.diagonal(), precision)) return kNaN;
  linalg::solve_triangular(linalg::Side::left, cov, linalg::Op::plain, means);
  return means.squaredNorm();
}

/// Whether paired samples forget so soon that neighbouring blocks may train and test each other.
/// That holds if X does, or Y, or what either leaves of the other. A side's memory is how many
/// times the variance of its blocks' means is that of independent rows. What it leaks across the
/// ends of a block of L rows is about (memory - 1) √(n m) / L standard errors, which must stay
/// below ½.
bool lack_memory(const Problem& problem, const std::vector<Index>& slots, const Vector& shares) {
  const WindowCovariances& cov = problem.whole();
  const Stacking& stacking = problem.summary().stacking();
  const Index n = cov.x.rows();
  const Index m = cov.y.rows();
  Matrix means(n + m, shares.size());
  for (Index i = 0; i < means.cols(); ++i) {
    const Vector mean = problem.summary().block(slots[static_cast<std::size_t>(i)]).mean();
    means.col(i) << mean.segment(stacking.slot_x(0), n), mean.segment(stacking.slot_y(0), m);
  }
  means.colwise() -= Vector(means * shares);
  means *= shares.cwiseSqrt().asDiagonal();

  const auto blocks = static_cast<double>(shares.size());
  const double most = 1 + problem.size() / blocks / 2 / std::sqrt(static_cast<double>(n * m));
  // A regression on the other side takes `fitted` of the means' degrees of freedom.
  const auto forgets = [&](double squares, Index variables, double fitted) {
    return problem.size() * squares < most * static_cast<double>(variables) * (blocks - 1 - fitted);
  };
  const double of_x = white_squares(cov.x, means.topRows(n), cov.precision);
  if (forgets(of_x, n, 0)) return true;
  const double of_y = white_squares(cov.y, means.bottomRows(m), cov.precision);
  if (forgets(of_y, m, 0)) return true;
  const double of_both = white_squares(cov.joint(), means, cov.precision);
  return forgets(of_both - of_x, m, of_x) || forgets(of_both - of_y, n, of_y);
}

}  // namespace

Folds::Folds(const Problem& problem) {
  const Summary& summary = problem.summary();
  std::vector<Index> units;
  Index last_unit = -1;
  for (const Partition::Entry& entry : summary.partition()) {
    if (summary.block(entry.slot).windows() == 0) continue;
    slots_.push_back(entry.slot);
    units.push_back(units.empty() ? 0 : units.back() + (entry.unit == last_unit ? 0 : 1));
    last_unit = entry.unit;
  }
  const auto count = static_cast<Index>(slots_.size());
  shares_.resize(count);
  windows_.resize(count);
  Vector unit_shares = Vector::Zero(units.back() + 1);
  for (Index i = 0; i < count; ++i) {
    const Counts& counts = summary.block(slot(i)).counts();
    shares_[i] = counts.weight / problem.whole().counts.weight;
    windows_[i] = counts.windows;
    unit_shares[units[static_cast<std::size_t>(i)]] += shares_[i];
  }

  // Two windows share a product of X and Y only if they start within this many of each other.
  const Windows& used = problem.windows();
  const auto copies = static_cast<double>(std::max<Index>(summary.notes.simultaneous_trials, 1));
  const double overlap = copies * static_cast<double>(used.past + used.future - 2);
  std::vector<Index> parts(slots_.size());
  std::iota(parts.begin(), parts.end(), Index{0});
  std::vector<Index> fold_of = parts;
  if ((kFolds - 1) * unit_shares.squaredNorm() < 1 - 1e-9) {  // The units outweigh 4 equal ones.
    kind_ = summary.partition().has_groups() ? HeldOut::groups : HeldOut::trials;
    fold_of = deal_units(units, unit_shares);
    if (kind_ == HeldOut::groups) parts = units;
  } else if (used.span() == 1 && !problem.is_shrunk() && lack_memory(problem, slots_, shares_)) {
    kind_ = HeldOut::rows;
    for (Index& fold : fold_of) fold %= kFolds;
  } else {
    fold_of = stretches(kFolds);
    const double fitting = 2 * windows_.sum() / std::max(overlap, 1.0);
    if (fitting < static_cast<double>(count)) {
      parts = stretches(std::max(static_cast<Index>(fitting), kFolds));
    }
  }

  parts_.setZero(parts.back() + 1, count);
  folds_.resize(static_cast<std::size_t>(*std::max_element(fold_of.begin(), fold_of.end()) + 1));
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    const auto block = static_cast<Index>(i);
    parts_(parts[i], block) = shares_[block];
    for (Fold& fold : folds_) {
      (&fold - folds_.data() == fold_of[i] ? fold.held : fold.training).push_back(block);
    }
  }
  if (folds_.size() < 2 || effective_parts() < 2) {
    refuse(
        "one part of the recording holds nearly all of the weight, so none can be held out; "
        "use more even weights, or correct=False");
  }
  if (kind_ != HeldOut::time) return;
  const auto variables = static_cast<double>(problem.whole().x.rows() + problem.whole().y.rows());
  const double least = problem.is_shrunk() ? 0 : variables / problem.size();
  for (Fold& fold : folds_)
    leave_gaps(fold, std::max(overlap, copies), std::max(least, kLeastTraining));
}

// Each block's number among up to `count` consecutive stretches of like weight.
std::vector<Index> Folds::stretches(Index count) const {
  std::vector<Index> numbers;
  double before = 0;
  Index last = -1;
  for (const double share : shares_) {
    // A block whose middle lies on a boundary goes the same way whatever the rounding.
    const auto place = static_cast<Index>((before + share / 2) * static_cast<double>(count) - 1e-9);
    numbers.push_back(numbers.empty() ? 0 : numbers.back() + (place > last ? 1 : 0));
    last = place;
    before += share;
  }
  return numbers;
}

// Each unit, from the heaviest down, goes to the fold that is lightest so far.
std::vector<Index> Folds::deal_units(const std::vector<Index>& units,
                                     const Vector& unit_shares) const {
  const Vector rounded = (1e9 * unit_shares).array().round();  // so that ties are exact
  std::vector<Index> order(static_cast<std::size_t>(rounded.size()));
  std::iota(order.begin(), order.end(), Index{0});
  std::stable_sort(order.begin(), order.end(),
                   [&](Index a, Index b) { return rounded[a] > rounded[b]; });
  std::vector<Index> fold_of(slots_.size());
  std::array<double, kFolds> loads{};
  for (const Index unit : order) {
    double* lightest = std::min_element(loads.data(), loads.data() + kFolds);
    *lightest += rounded[unit];
    for (std::size_t i = 0; i < units.size(); ++i) {
      if (units[i] == unit) fold_of[i] = lightest - loads.data();
    }
  }
  return fold_of;
}

// Takes the nearest blocks out of the training, from each side in turn, until `gap` windows lie
// between it and the fold, or only the share `least` would be left.
void Folds::leave_gaps(Fold& fold, double gap, double least) const {
  std::array<Index, 2> next = {fold.held.front() - 1, fold.held.back() + 1};
  std::array<double, 2> gaps{};
  double left = 1 - shares_(fold.held).sum();
  for (Index round = 0; round < blocks(); ++round) {
    for (const std::size_t side : {0U, 1U}) {
      const Index block = next.at(side);
      if (block < 0 || block >= blocks() || gaps.at(side) >= gap) continue;
      if (left - shares_[block] <= least + 1e-9) continue;
      fold.training.erase(std::find(fold.training.begin(), fold.training.end(), block));
      left -= shares_[block];
      gaps.at(side) += windows_[block];
      next.at(side) += side == 0 ? -1 : 1;
    }
  }
}

}  // namespace gaussib::estimator
