// The objective of a recursive filter in coordinates that suit an unconstrained optimiser.
//
// Every stable filter has a basis in which the noise that it holds, N, is the identity. There
// Cov(ξ) = I - D Dᵀ = L Lᵀ, so [D L] has orthonormal rows. A point is any matrix [U V G] with V
// lower triangular: with S Sᵀ = U Uᵀ + V Vᵀ, it stands for D = S⁻¹ U and C = S⁻¹ G on white
// inputs. So every point is stable, and a state without noise of its own, which at unit noise
// would have an infinite gain, lies at a finite place.
#include "recursive/search.hpp"

#include <cmath>
#include <utility>

#include "linalg/symmetric_eigen.hpp"
#include "theory/conventions.hpp"

namespace gaussib::recursive {
namespace {

// Keeps each state's own noise above 1e-9 of what it holds, and so its gain finite.
constexpr double kShrink = 1 - 0.5e-9;

}  // namespace

Search::State::Factored Search::State::factored(const MatrixIn& point) const {
  require_vector(point, size(), "point");
  Matrix rows = Matrix::Zero(states, 2 * states + basis.rows());
  for_each_entry([&](Index n, Index i, Index j) { rows(i, j) = point[n]; });
  Matrix factor = outer_products(rows.leftCols(2 * states), rows.leftCols(2 * states));
  if (!linalg::cholesky(factor)) factor.setConstant(kNaN);
  linalg::solve_triangular(linalg::Side::left, factor, Op::plain, rows);
  const Matrix feedback = kShrink * rows.leftCols(states);
  return {factor,
          rows,
          {times(rows.rightCols(basis.rows()), basis), feedback,
           Matrix::Identity(states, states) - outer_products(feedback, feedback)}};
}

Search::State::Terms Search::State::terms_of(const Covariances& code) const {
  if (target.axis == Axis::beta) return {1, 1 / target.value};
  // A filter that cannot reach the rate may have as much gain as it likes.
  const auto [scale, reached] = code.scale_for_rate(target.value);
  const Weights slopes = code.slopes(scale);
  return {scale, reached ? slopes.relevance / slopes.rate : 0};
}

Search::Search(RecursiveProblem problem, Index states, Target target, double unit) {
  problem.state().require_size(states);
  state_ = std::make_shared<const State>(State{std::move(problem), states, target, unit});
}

Index Search::size() const { return state_->size(); }

double Search::evaluate(const MatrixIn& point, detail::MatrixOut gradient) const {
  const State& s = *state_;
  check_interrupt();
  const State::Factored at = s.factored(point);
  MatrixMap slope = gradient.resize(size(), 1);
  slope.setZero();
  const Covariances code = s.covariances_of(at.filter);
  if (!code.is_valid()) return kWall;
  const auto [scale, rate_weight] = s.terms_of(code);
  const double value =
      (s.target.axis == Axis::beta ? rate_weight * code.rate(scale) : 0) - code.relevance(scale);
  if (!std::isfinite(value) || !(code.rounding(scale) < kMostRounding)) return kWall;

  const Coefficients bar = code.gradient({rate_weight, -1}, scale);
  Matrix rows_bar = Matrix::Zero(s.states, at.rows.cols());
  rows_bar.leftCols(s.states) =
      kShrink * (bar.feedback - 2 * times(bar.noise_cov, at.filter.feedback));
  rows_bar.rightCols(s.basis.rows()) = outer_products(bar.gain, s.basis);
  Matrix along = outer_products(rows_bar, at.rows);
  linalg::mirror_lower(along);
  rows_bar.leftCols(2 * s.states) -= times(along, at.rows.leftCols(2 * s.states));
  linalg::solve_triangular(linalg::Side::left, at.factor, Op::transposed, rows_bar);
  s.for_each_entry([&](Index n, Index i, Index j) { slope(n) = rows_bar(i, j); });
  return value;
}

void Search::write_point(const RecursiveFilter& filter, double rate, detail::MatrixOut out) const {
  const State& s = *state_;
  if (filter.states() != s.states) {
    refuse("the filter must have ", s.states, " states; found ", filter.states());
  }
  const auto [scale, reached] = s.problem.state().covariances_of(filter).scale_for_rate(rate);
  const Matrix identity = Matrix::Identity(s.states, s.states);
  Matrix root = Squarings(filter.feedback()).lyapunov(identity);
  if (!linalg::cholesky(root)) refuse("feedback is too nearly unstable");
  root.triangularView<Eigen::StrictlyUpper>().setZero();
  const double factor = (reached ? std::sqrt(scale) : 1) / (s.unit * s.unit);
  Matrix rows(s.states, 2 * s.states + s.basis.rows());
  rows << times(filter.feedback(), root), identity,
      factor * outer_products(times(filter.gain(), s.input.channel_cov), s.basis);
  linalg::solve_triangular(linalg::Side::left, root, Op::plain, rows);
  MatrixMap point = out.resize(size(), 1);
  s.for_each_entry([&](Index n, Index i, Index j) { point(n) = rows(i, j); });
}

double Search::beta(const MatrixIn& point) const {
  return 1 / state_->terms_of(state_->covariances_of(state_->factored(point).filter)).rate_weight;
}

RecursiveFilter Search::filter(const MatrixIn& point) const {
  const State& s = *state_;
  const Coefficients filter = s.factored(point).filter;
  const double scale = s.terms_of(s.covariances_of(filter)).scale;
  const linalg::SymmetricEigen eigen(s.states, [&](View out) { out = filter.noise_cov; }, 1);
  Matrix axes(s.states, s.states);
  eigen.leading_vectors(axes);
  const Vector variances = s.input.channel_cov.diagonal();
  Vector deviations(s.states);
  for (Index i = 0; i < s.states; ++i) {
    deviations[i] = std::sqrt(eigen.value(i));
    // Each state's gain follows the sign rule.
    const Vector gain = filter.gain.transpose() * axes.col(i);
    Vector oriented = gain;
    baseline::orient(oriented.data(), variances.data(), variances.size());
    if (oriented != gain) axes.col(i) *= -1;
  }
  const Matrix to_unit = deviations.cwiseInverse().asDiagonal() * axes.transpose();
  return {std::sqrt(scale) * times(to_unit, filter.gain),
          times(to_unit, times(filter.feedback, axes)) * deviations.asDiagonal()};
}

}  // namespace gaussib::recursive
