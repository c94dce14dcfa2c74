#include "estimate/significance.hpp"

#include <algorithm>

#include "estimate/constants.hpp"
#include "estimate/distributions.hpp"

namespace gaussib::estimator {
namespace {

constexpr double kTiny = 1e-150;  // keeps 0 / 0 away

/// Schwarz's criterion as a level: the longer the recording, the fewer false modes it admits.
double schwarz_level(double windows) { return 1 / std::sqrt(windows * std::log(windows)); }

}  // namespace

// Kendall (1954): the sample's is short by (1 + 4 φ) / count.
double persistence(const Column& values) {
  const Index size = values.size();
  const auto count = static_cast<double>(size);
  const Column centred = values - values.mean();
  const double sample =
      (centred.head(size - 1) * centred.tail(size - 1)).sum() / (centred.square().sum() + kTiny);
  return std::clamp((sample * count + 1) / std::max(count - 4, 1.0), 0.0, 1.0);
}

Significance::Significance(const Problem& problem, const Folds& folds, const CrossValidation& cv)
    : problem_(problem),
      folds_(folds),
      cv_(cv),
      moments_(cv),
      shares_(folds.shares()),
      first_level_(std::min(kLevel, schwarz_level(problem.size()))),
      modes_(static_cast<std::size_t>(cv.tested())) {
  for (Index i = 0; i < cv.tested(); ++i) {
    test_mode(i);
    double level = first_level_ / static_cast<double>(i == 0 ? 1 : cv.tested());
    if (!passed_.empty() && passed_.back() == i - 1) level = schwarz_level(problem.size());
    if (mode(i).p_value < level && mode(i).square() > 0) passed_.push_back(i);
  }
}

bool Significance::has_passed(Index mode) const {
  return std::binary_search(passed_.begin(), passed_.end(), mode);
}

double Significance::correlation(double pq, double pp, double qq) const {
  const double least =
      problem_.is_shrunk() ? kTiny : kLeastVariance;  // Shrunk modes have any scale.
  return std::clamp(pq / std::max(std::sqrt(std::max(pp * qq, 0.0)), least), -1.0, 1.0);
}

Column Significance::own_correlations(Index mode) const {
  return (moments_.pq.col(mode) / scales(mode, moments_.pp.col(mode), moments_.qq.col(mode)))
      .max(-1.0)
      .min(1.0);
}

void Significance::test_mode(Index i) {
  HeldOutMode& out = modes_[static_cast<std::size_t>(i)];
  const auto pooled = [&](const Table& table) { return (shares_ * table.col(i)).sum(); };
  out.trained = pooled(cv_.trained);
  out.var_p = pooled(moments_.pp);
  out.var_q = pooled(moments_.qq);
  out.cov_pq = pooled(moments_.pq);
  out.correlation = correlation(out.cov_pq, out.var_p, out.var_q);
  out.strength = out.correlation < 1 ? fisher(out.correlation) : out.trained;

  // No scatter between blocks makes a mode surer than independent windows would.
  const double surest = out.strength * std::sqrt(problem_.size());
  const Column between =
      cv_.mean_p.col(i) * residual_means(i) / scales(i, moments_.pp.col(i), moments_.qq.col(i));
  const Drift drift{(shares_ * between.abs().min(1.0)).square().sum(), drift_factor(i)};
  const Test total = test(own_correlations(i), drift);
  out.error = total.error;
  out.widening = total.widening;
  out.p_value = student_tail(std::min(total.t, surest), total.degrees);
  if (!problem_.has_target()) return;

  // About each block's own means no drift is left, so two drifting series can still show a link.
  const Column own = cv_.cov_pq.col(i) / scales(i, cv_.var_p.col(i), cv_.var_q.col(i));
  const Test within = test(own, {});
  const double either =
      std::min(out.p_value, student_tail(std::min(within.t, surest), within.degrees));
  out.p_value = std::min(2 * either, 1.0);
}

Pool Significance::pool(double leaked) const {
  Pool out{cv_.further_scores};
  Column squares = cv_.further_squares;
  Drift drift{0, 0};
  for (Index i = 0; i < cv_.tested(); ++i) {
    if (has_passed(i)) continue;
    const Column trained = cv_.trained.col(i).tanh();
    out.scores += trained * moments_.pq.col(i);
    squares += trained.square();
    const double variance =
        (shares_ * trained * cv_.mean_p.col(i) * residual_means(i) / cv_.loudness).square().sum();
    drift.variance += variance;
    drift.factor += variance * drift_factor(i);
  }
  const double trained = (shares_ * squares).sum();
  if (trained == 0 || problem_.is_shrunk()) return out;
  drift.factor = drift.variance > 0 ? drift.factor / drift.variance : 1;
  out.squares = (shares_ * out.scores).sum() / cv_.mean_loudness;
  const Column values = out.scores / cv_.loudness - leaked;
  const Test found = test(values, drift);
  const double surest = (shares_ * values).sum() * std::sqrt(problem_.size() / trained);
  out.p_value = student_tail(std::min(found.t, surest), found.degrees);
  return out;
}

// Student's t for the mean of the blocks' values. Each fold helps to train the others, which under
// noise doubles the variance. The degrees of freedom are Satterthwaite's.
Significance::Test Significance::test(const Column& values, Drift drift) const {
  const double parts = folds_.effective_parts();
  const double mean = (shares_ * values).sum();
  const double shown =
      (folds_.parts() * (values - mean).matrix()).squaredNorm() * parts / (parts - 1) + kTiny;
  const double variance = shown + drift.variance * (drift.factor - 1);
  const double steady = std::max(shown - drift.variance, 0.0) / variance;
  const double degrees =
      1 / (steady * steady / (parts - 1) +
           (1 - steady) * (1 - steady) / std::max(parts / drift.factor - 1, 1.0));
  const double error = std::sqrt(2 * variance);
  return {mean / error, std::clamp(degrees, 1.0, parts - 1), error, variance / shown};
}

// A block that is constant to rounding has no correlation.
Column Significance::scales(Index mode, const Column& pp, const Column& qq) const {
  const HeldOutMode& pooled = this->mode(mode);
  return (pp * qq).sqrt() + std::sqrt(kEpsilon * pooled.var_p * pooled.var_q) + kTiny;
}

// Each block's mean of what p leaves of q.
Column Significance::residual_means(Index mode) const {
  const HeldOutMode& pooled = this->mode(mode);
  return cv_.mean_q.col(mode) - pooled.cov_pq / (pooled.var_p + kTiny) * cv_.mean_p.col(mode);
}

// Bartlett's factor for the product of one side's block means and the residual's, as two AR(1)
// series. A series' own drift is real information, and named groups are independent.
double Significance::drift_factor(Index mode) const {
  if (!problem_.has_target() || folds_.kind() == HeldOut::groups) return 1;
  const HeldOutMode& pooled = this->mode(mode);
  const Column p = cv_.mean_p.col(mode);
  const Column q = cv_.mean_q.col(mode);
  const Column residual = residual_means(mode);
  const double explained = pooled.cov_pq * pooled.cov_pq / (pooled.var_p * pooled.var_q + kTiny);
  // An AR(1) series whose blocks' means hold the share s of its variance persists by about s² from
  // one to the next. That is far surer than so few means can show.
  const auto lasting = [&](const Column& means, double variance) {
    const double share =
        std::min((shares_ * means.square()).sum() / std::max(variance, kTiny), 1.0);
    return std::max(persistence(means), folds_.kind() == HeldOut::trials ? 0 : share * share);
  };
  const double white = pooled.var_q * (1 - explained);
  const double shared =
      std::min(lasting(p, pooled.var_p) * lasting(residual, white),
               lasting(q, pooled.var_q) * lasting(p - pooled.cov_pq / (pooled.var_q + kTiny) * q,
                                                  pooled.var_p * (1 - explained)));
  // At least two blocks are independent, and at most all of the residual's excess over white noise
  // can persist.
  const auto blocks = static_cast<double>(folds_.blocks());
  const double excess =
      problem_.size() / blocks * (shares_ * residual.square()).sum() / std::max(white, kTiny);
  return std::max(std::min({(1 + shared) / (1 - shared + kTiny), blocks / 2, excess}), 1.0);
}

}  // namespace gaussib::estimator
