#include "estimate/strengths.hpp"

#include <algorithm>

#include "estimate/constants.hpp"
#include "estimate/distributions.hpp"

namespace gaussib::estimator {
namespace {

double squared_correlation(double nats) { return -std::expm1(-2 * nats); }

double nats_of_correlation(double correlation) {
  const double eigenvalue = 1 - correlation * correlation;
  return eigenvalue > 1e3 * kEpsilon ? -std::log(eigenvalue) / 2 : kInfinity;
}

}  // namespace

Strengths::Strengths(const Problem& problem, const Folds& folds, const CrossValidation& cv)
    : problem_(problem),
      folds_(folds),
      cv_(cv),
      tests_(problem, folds, cv),
      shares_(folds.shares()) {
  keep_passed_modes();
  if (keeps_pool_) keep_pool();
  if (!problem.is_shrunk()) refine_total();
  std::stable_sort(kept_.begin(), kept_.end(),
                   [](const Kept& a, const Kept& b) { return a.nats > b.nats; });
}

// To second order, a mode that stands above noise leaks a b / ρ² into it, for a = n/N and b = m/N.
// The gap between its training and held-out z is (a + b) / z, which measures that for any windows.
// The mode gets it back, unless the modes that hold it are kept too.
void Strengths::keep_passed_modes() {
  const Ranks ranks = cv_.whole->ranks(0);
  const auto passed = static_cast<double>(tests_.passed().size());
  const double shape = (ranks.x - passed) * (ranks.y - passed) / std::pow(ranks.x + ranks.y, 2);
  std::vector<double> restored;
  for (const Index i : tests_.passed()) {
    const HeldOutMode& mode = tests_.mode(i);
    const double leak = std::min(shape * std::pow(mode.trained - mode.strength, 2), mode.square());
    const double nats = nats_of(mode.square());
    restored.push_back(nats_of(mode.square() + leak));
    leaked_ += squared_correlation(restored.back()) - squared_correlation(nats);
    jackknife_leak_ += (restored.back() - nats) * std::exp(-2 * restored.back());
    heldout_nats_ += nats_of_correlation(mode.correlation);
    kept_.push_back({i, nats});
  }
  pool_ = tests_.pool(leaked_);
  keeps_pool_ = tests_.passes(pool_);
  for (std::size_t i = 0; i < kept_.size(); ++i) {
    auto& [number, nats] = kept_[i];
    if (!keeps_pool_) nats = restored[i];
    if (sample()[number].eigenvalue == 0) nats = kInfinity;
    // Shrunk filters are not the optimal ones, so only what they achieve is known.
    if (problem_.is_shrunk()) nats = nats_of_correlation(tests_.mode(number).correlation);
  }
}

// The pooled modes keep the proportions of the sample's ρ², and have the held-out total.
void Strengths::keep_pool() {
  double squares = 0;
  for (Index i = 0; i < sample().count; ++i) {
    if (!tests_.has_passed(i)) squares += sample()[i].squared_correlation();
  }
  const double factor = std::min(pool_.squares / squares, 1 - kEpsilon);
  for (Index i = 0; i < sample().count && sample()[i].correlation > 0; ++i) {
    if (tests_.has_passed(i)) continue;
    const double square = factor * sample()[i].squared_correlation();
    kept_.push_back({i, -std::log1p(-square) / 2});
    heldout_nats_ -= std::log1p(-factor * square) / 2;
  }
}

// Modes of like strength mix from fold to fold, and share a bias that none of them shows alone.
// Their sum is smooth, so a jackknife finds it: less the bias of independent windows, which is
// known, the sum's bias falls as 1/N. One stretch that sways the whole defeats a jackknife, so it
// counts only as far as the folds agree.
void Strengths::refine_total() {
  const BlockMoments& blocks = tests_.moments();
  Column trained = Column::Zero(folds_.blocks());    // the nats in each block's training
  Column influence = Column::Zero(folds_.blocks());  // what each block adds to them, to first order
  Column steady = Column::Zero(folds_.blocks());     // the same if all were equally loud
  double whole = 0;
  double total = 0;
  double squares = 0;
  for (const auto& [i, nats] : kept_) {
    if (std::isinf(nats)) continue;
    total += nats;
    squares += squared_correlation(nats);
    if (sample()[i].eigenvalue == 0) continue;
    whole += kLn2 * sample()[i].information();
    if (i >= cv_.tested()) continue;
    const HeldOutMode& mode = tests_.mode(i);
    trained += cv_.trained.col(i).square().unaryExpr(&nats_of);
    const double r = mode.correlation;
    if (mode.var_p * mode.var_q > 0 && std::abs(r) < 1) {
      influence += std::tanh(mode.trained) / (1 - r * r) *
                   (blocks.pq.col(i) / std::sqrt(mode.var_p * mode.var_q) -
                    r / 2 * (blocks.pp.col(i) / mode.var_p + blocks.qq.col(i) / mode.var_q));
    }
    if (!tests_.has_passed(i)) continue;
    steady += std::sqrt(squared_correlation(nats)) *
              tests_.own_correlations(i).unaryExpr([](double own) { return fisher(own); });
  }
  if (squares == 0) return;
  if (keeps_pool_) {
    trained += cv_.further_nats;
    influence += cv_.further_scores / cv_.mean_loudness;
    steady += pool_.scores / cv_.loudness;
  }
  const Ranks ranks = cv_.whole->ranks(0);
  const auto bias = [&](double windows) {
    return independent_bias(static_cast<Index>(kept_.size()), ranks.x, ranks.y, windows);
  };
  whole -= bias(problem_.size());
  for (const Folds::Fold& fold : folds_.folds())
    trained(fold.held) -= bias(cv_.training[fold.held[0]]);

  // The gaps make the trainings use some blocks less than others, which is taken out.
  const double mean = (shares_ * trained).sum();
  const double uneven = ((cv_.usage - shares_) * influence).sum();
  const double step = (shares_ * problem_.size() / cv_.training).sum() - 1;
  if (step <= 0) return;  // as under weights so uneven that a part is worth more than the whole
  const double jackknife =
      whole - (mean - uneven - whole) / step + (keeps_pool_ ? 0 : jackknife_leak_);

  const double scatter = (shares_ * (trained - mean).square()).sum() / step;
  const double expected = (shares_ * (steady - (shares_ * steady).sum())).square().sum();
  const double allowed = kAlike * kAlike * expected;
  const double trust = scatter > allowed ? allowed / scatter : 1;
  // Each mode's share is its ρ², and no mode loses more than half.
  refinement_ = std::max(trust * (jackknife - total), -squares / 4);
  for (Kept& mode : kept_) mode.nats += refinement_ * squared_correlation(mode.nats) / squares;
}

// parts x sample modes: the jackknife of each z², over the independent parts. A part moves the
// training z as much as the held-out one.
Matrix Strengths::deviations() const {
  const Matrix& parts = folds_.parts();
  const Column rest = 1 - parts.rowwise().sum().array();
  const Table pp = parts * tests_.moments().pp.matrix();
  const Table qq = parts * tests_.moments().qq.matrix();
  const Table pq = parts * tests_.moments().pq.matrix();
  Matrix out = Matrix::Zero(parts.rows(), sample().count);
  for (Index i = 0; i < cv_.tested(); ++i) {
    const HeldOutMode& mode = tests_.mode(i);
    if (sample()[i].eigenvalue == 0 && tests_.has_passed(i)) continue;
    Column without(parts.rows());
    for (Index j = 0; j < without.size(); ++j) {
      without[j] = fisher(tests_.correlation((mode.cov_pq - pq(j, i)) / rest[j],
                                             (mode.var_p - pp(j, i)) / rest[j],
                                             (mode.var_q - qq(j, i)) / rest[j]));
    }
    const double other = problem_.is_shrunk() ? mode.strength : mode.trained;
    out.col(i) = 2 * other * std::sqrt(mode.widening) * rest * (without.mean() - without);
  }
  const Index further = sample().count - cv_.tested();
  const Column squares = ConstVectorMap(sample().correlations + cv_.tested(), further).cwiseAbs2();
  if (squares.sum() == 0) return out;
  const Column& scores = cv_.further_scores;
  const double loudness = cv_.mean_loudness;
  const Column centred = (scores - (shares_ * scores).sum() / loudness * cv_.loudness) / loudness;
  out.rightCols(further) =
      2 * (parts * centred.matrix()) * (squares / squares.sum()).matrix().transpose();
  return out;
}

void Strengths::write_errors(Evidence& evidence) const {
  Matrix spread = deviations();
  Vector slopes = Vector::Constant(spread.cols(), 0.5);  // of the nats, by z²
  Vector is_kept = Vector::Zero(spread.cols());
  for (const auto& [i, nats] : kept_) {
    slopes[i] = nats_slope(std::pow(fisher(mode_of_nats(nats)), 2));
    is_kept[i] = 1;
  }
  double left_out = 0;
  double most = 0;  // what the sample itself shows there
  for (Index i = 0; i < spread.cols(); ++i) {
    if (is_kept[i] > 0) continue;
    most += kLn2 * sample()[i].information();
    if (i >= cv_.tested()) continue;
    slopes[i] = nats_slope(tests_.mode(i).square());
    left_out += nats_of(tests_.mode(i).square());
  }
  if (!keeps_pool_) {
    left_out += ((shares_ * cv_.further_scores).sum() / cv_.mean_loudness - leaked_) / 2;
  }
  const Vector of_kept = spread * slopes.cwiseProduct(is_kept);
  const Vector of_all = spread * slopes;

  // Neighbouring stretches of time move the information alike. And the two estimates of the total
  // err differently to second order, so half their difference counts as a further error.
  const double parts = folds_.effective_parts();
  double factor = parts / (parts - 1);
  if (folds_.kind() != HeldOut::groups && folds_.kind() != HeldOut::rows && !kept_.empty()) {
    factor *= 1 + 2 * persistence(of_kept.array() / folds_.parts().rowwise().sum().array());
  }
  const auto error = [&](const Vector& moves) {
    return std::sqrt(factor * moves.squaredNorm() + refinement_ * refinement_ / 4);
  };
  spread *= of_kept.norm() > 0 ? error(of_kept) / of_kept.norm() : std::sqrt(factor);
  evidence.parts = spread.rows();
  evidence.effective_parts = parts;
  evidence.deviations.assign(spread.data(), spread.data() + spread.size());
  evidence.information_error = error(of_kept) / kLn2;
  evidence.total_error = std::fmin(error(of_all), error(of_kept) + most) / kLn2;
  evidence.left_out_information = std::clamp(left_out, 0.0, most) / kLn2;
}

void Strengths::write(Evidence& evidence) const {
  evidence.held_out = folds_.kind();
  for (const HeldOutMode& mode : tests_.modes()) {
    evidence.heldout_correlations.push_back(mode.correlation);
    evidence.heldout_errors.push_back(mode.error);
    evidence.p_values.push_back(mode.p_value);
  }
  evidence.pooled_p_value = pool_.p_value;
  evidence.keeps_pooled = keeps_pool_;
  evidence.heldout_information = heldout_nats_ / kLn2;
  for (const Kept& mode : kept_) evidence.kept.push_back(mode.number);
  write_errors(evidence);
}

}  // namespace gaussib::estimator
