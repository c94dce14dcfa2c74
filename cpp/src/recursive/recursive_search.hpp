// The objective of a recursive filter in coordinates that suit an unconstrained optimiser.
//
// Every stable filter has a basis in which the noise that it holds, N, is the identity. There
// Cov(ξ) = I - D Dᵀ = L Lᵀ, so [D L] has orthonormal rows. A point is any matrix [U V G] with V
// lower triangular: with S Sᵀ = U Uᵀ + V Vᵀ, it stands for D = S⁻¹ U and C = S⁻¹ G on white
// inputs. So every point is stable, and a state without noise of its own, which at unit noise
// would have an infinite gain, lies at a finite place.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/symmetric_eigen.hpp"
#include "recursive/recursive_score.hpp"

namespace gaussib::recursive {

class Search {
 public:
  /// Worse than any filter, yet finite, so that a line search backs away from it.
  static constexpr double kWall = 1e4;

  /// At a Beta the objective is rate / β - relevance. At a Rate it is -relevance, with the gain
  /// scaled to that rate. `problem` must outlive the search. `unit` is a typical size of C.
  Search(const RecursiveProblem& problem, Index states, Target target, double unit)
      : input_(problem.input()),
        states_(states),
        outputs_(problem.outputs()),
        target_(target),
        unit_(unit),
        basis_(unit * input_.channel_whitener) {
    problem.require_size(states);
  }

  Index size() const { return states_ * (states_ + basis_.rows()) + states_ * (states_ + 1) / 2; }

  /// About how long `evaluate` takes.
  double nanoseconds() const {
    return 5e3 +
           10 * std::pow(static_cast<double>(states_ * outputs_ + input_.transition.rows()), 3);
  }

  /// The objective, and its gradient. kWall where rounding leaves no meaningful value.
  double evaluate(const ConstVectorView& point, VectorView gradient) const {
    gradient.setZero();
    check_interrupt();
    const Place place = place_of(point);
    const Code code(input_, place.filter, outputs_);
    if (!code.is_valid()) return kWall;
    const auto [scale, price] = terms_of(code);
    const double value =
        (target_.axis == Axis::beta ? price * code.rate(scale) : 0) - code.relevance(scale);
    if (!std::isfinite(value) || !(code.rounding(scale) < kMostRounding)) return kWall;

    const Coefficients bar = code.gradient({price, -1}, scale);
    Matrix rows_bar = Matrix::Zero(states_, place.rows.cols());
    rows_bar.leftCols(states_) =
        kShrink * (bar.feedback - 2 * times(bar.noise_cov, place.filter.feedback));
    rows_bar.rightCols(basis_.rows()) = outer_products(bar.gain, basis_);
    Matrix along = outer_products(rows_bar, place.rows);
    linalg::mirror_lower(along);
    rows_bar.leftCols(2 * states_) -= times(along, place.rows.leftCols(2 * states_));
    linalg::solve_triangular(linalg::Side::left, place.factor, Op::transposed, rows_bar);
    for_each_entry([&](Index n, Index i, Index j) { gradient[n] = rows_bar(i, j); });
    return value;
  }

  /// The point of a filter, with its gain scaled to `rate` where that is possible.
  Vector point_of(const RecursiveFilter& filter, double rate) const {
    const Matrix identity = Matrix::Identity(states_, states_);
    if (filter.states() != states_ || filter.channels() != basis_.cols()) {
      refuse("the filter's gain must be ", states_, " x ", basis_.cols(), "; found ",
             filter.states(), " x ", filter.channels());
    }
    const Code code(input_, {filter.gain(), filter.feedback(), identity}, outputs_);
    Matrix root = Powers(filter.feedback()).lyapunov(identity);
    if (!code.is_valid() || !linalg::cholesky(root)) refuse("feedback is too nearly unstable");
    root.triangularView<Eigen::StrictlyUpper>().setZero();
    const auto [scale, reached] = code.scale_for_rate(rate);
    const double factor = (reached ? std::sqrt(scale) : 1) / (unit_ * unit_);
    Matrix rows(states_, 2 * states_ + basis_.rows());
    rows << times(filter.feedback(), root), identity,
        factor * outer_products(times(filter.gain(), input_.channel_cov), basis_);
    linalg::solve_triangular(linalg::Side::left, root, Op::plain, rows);
    Vector point(size());
    for_each_entry([&](Index n, Index i, Index j) { point[n] = rows(i, j); });
    return point;
  }

  /// The trade-off at a point: the given β, or the one at which its rate is stationary.
  double beta(const ConstVectorView& point) const {
    return 1 / terms_of(Code(input_, place_of(point).filter, outputs_)).price;
  }

  /// The filter at a point, at unit noise. Its states are ordered by the noise that they hold,
  /// least first.
  RecursiveFilter filter(const ConstVectorView& point) const {
    const Coefficients filter = place_of(point).filter;
    const double scale = terms_of(Code(input_, filter, outputs_)).scale;
    const linalg::SymmetricEigen eigen(states_, [&](View out) { out = filter.noise_cov; }, 1);
    Matrix axes(states_, states_);
    eigen.leading_vectors(axes);
    Vector deviations(states_);
    for (Index i = 0; i < states_; ++i) {
      deviations[i] = std::sqrt(eigen.value(i));
      // Each state answers positively to the channel that drives it most.
      const Vector drive = (filter.gain.transpose() * axes.col(i))
                               .cwiseProduct(input_.channel_cov.diagonal().cwiseSqrt());
      if (drive.maxCoeff() < -drive.minCoeff()) axes.col(i) *= -1;
    }
    const Matrix to_unit = deviations.cwiseInverse().asDiagonal() * axes.transpose();
    return {std::sqrt(scale) * times(to_unit, filter.gain),
            times(to_unit, times(filter.feedback, axes)) * deviations.asDiagonal()};
  }

 private:
  // Keeps each state's own noise above 1e-9 of what it holds, and so its gain finite.
  static constexpr double kShrink = 1 - 0.5e-9;

  struct Place {
    Matrix factor;  // S
    Matrix rows;    // S⁻¹ [U V G]
    Coefficients filter;
  };

  struct Terms {
    double scale;  // of the squared gain
    double price;  // of a bit of rate, 1 / β
  };

  template <class Visit>
  void for_each_entry(const Visit& visit) const {
    Index n = 0;
    for (Index i = 0; i < states_; ++i) {
      for (Index j = 0; j < 2 * states_ + basis_.rows(); ++j) {
        if (j <= states_ + i || j >= 2 * states_) visit(n++, i, j);
      }
    }
  }

  Place place_of(const ConstVectorView& point) const {
    if (point.size() != size()) refuse("a point has ", size(), " entries; found ", point.size());
    Matrix rows = Matrix::Zero(states_, 2 * states_ + basis_.rows());
    for_each_entry([&](Index n, Index i, Index j) { rows(i, j) = point[n]; });
    Matrix factor = outer_products(rows.leftCols(2 * states_), rows.leftCols(2 * states_));
    if (!linalg::cholesky(factor)) factor.setConstant(kNaN);
    linalg::solve_triangular(linalg::Side::left, factor, Op::plain, rows);
    const Matrix feedback = kShrink * rows.leftCols(states_);
    return {factor,
            rows,
            {times(rows.rightCols(basis_.rows()), basis_), feedback,
             Matrix::Identity(states_, states_) - outer_products(feedback, feedback)}};
  }

  Terms terms_of(const Code& code) const {
    if (target_.axis == Axis::beta) return {1, 1 / target_.value};
    // A filter that cannot reach the rate may have as much gain as it likes.
    const auto [scale, reached] = code.scale_for_rate(target_.value);
    const Weights slopes = code.slopes(scale);
    return {scale, reached ? slopes.relevance / slopes.rate : 0};
  }

  const Input& input_;
  Index states_;
  Index outputs_;
  Target target_;
  double unit_;
  Matrix basis_;
};

}  // namespace gaussib::recursive
