// The solution of one problem: its modes, and the curve, encoders and scores that follow from them.
#pragma once

#include <utility>

#include "gaussib/encoder.hpp"

namespace gaussib {

/// What solve(), a process and a recording all give. X has n variables. The modes solve
/// Σx|y v = λ Σx v, most informative first, and λ = 1 - ρ² for the canonical correlation ρ.
///
/// `Problem` says where the numbers live: on the stack for fixed sizes, where no method but those
/// that return a Curve allocates, or else on the heap, where copies share them. Any number of
/// threads may use one at once.
template <class Problem>
class BasicBottleneck {
  static constexpr int kX = Problem::kSizeX;
  static constexpr int kT = Problem::kModes;

 public:
  /// For the library's own use: the arguments make the Problem.
  template <class... Arguments>
  explicit BasicBottleneck(std::in_place_t /*tag*/, Arguments&&... arguments)
      : problem_(std::forward<Arguments>(arguments)...) {}

  /// How many modes there are: at most the smaller rank, and at most Options::modes.
  Index modes() const { return view().outline.modes; }

  /// How many variables of X, and of Y, are linearly independent.
  Index rank_x() const { return view().outline.rank_x; }
  Index rank_y() const { return view().outline.rank_y; }

  /// The method that found the modes.
  Route route() const { return view().outline.route; }

  /// λ, ascending: the share of each mode's variance that Y leaves unexplained.
  BoundedVector<kT> eigenvalues() const { return per_mode(view().eigenvalues); }

  /// ρ, descending.
  BoundedVector<kT> correlations() const { return per_mode(view().correlations); }

  /// 1/ρ², above which each mode is active.
  BoundedVector<kT> critical_betas() const {
    BoundedVector<kT> betas(modes());
    view().write_critical_betas(betas.data());
    return betas;
  }

  /// I(X;Y) in bits, with any modes that Options::modes left out.
  double information() const { return view().information(); }

  /// The rows vᵀ, with vᵀ Σx v = 1. In units of each variable's standard deviation, a row's largest
  /// entry is positive.
  Bounded<kT, kX> vectors() const {
    if constexpr (kT != Eigen::Dynamic) {
      if (modes() == kT) return problem_.vectors().transpose();
    }
    return vectors(modes());
  }

  /// Only the leading `count`, which for a large problem costs less.
  Bounded<kT, kX> vectors(Index count) const {
    Bounded<kT, kX> rows;
    view().write_vectors(count, rows);
    return rows;
  }

  /// The rows (Σx v)ᵀ: how X looks when one mode is 1 and the others 0.
  Bounded<kT, kX> patterns() const {
    Bounded<kT, kX> rows;
    view().write_patterns(rows);
    return rows;
  }

  /// One point of the curve: curve(Beta{10}), curve(Rate{2}) or curve(Relevance{1}).
  Point curve(Target target, Status* status = nullptr) const {
    return view().point(target, status);
  }

  /// A point for each of the values, which may come in any order.
  Curve curve(Axis axis, const MatrixIn& values) const {
    Curve points(values.size());
    view().write_curve(axis, values, points.arrays());
    return points;
  }

  /// kPlotPoints points, closest together where the curve bends most.
  Curve curve() const {
    Curve points(kPlotPoints);
    view().write_plot_curve(points.arrays());
    return points;
  }

  /// The optimal code at a point. One that fails has no rows, and NaN for its rate.
  BasicEncoder<Problem> encoder(Target target, Status* status = nullptr) const {
    return {problem_, target, status};
  }

  /// Where any code T = matrix X + ξ lies. ξ has the covariance `noise_cov`, or else the identity.
  Score score(const MatrixIn& matrix, const MatrixIn& noise_cov = {},
              Status* status = nullptr) const {
    return view().score(matrix, noise_cov, status);
  }

  /// The g at which the code T = g matrix X + ξ, with unit noise, has this rate.
  double gain_for_rate(const MatrixIn& matrix, Rate rate) const {
    return view().gain_for_rate(matrix, rate.value);
  }

  /// For the library's own use.
  decltype(auto) view() const { return problem_.view(); }

 private:
  BoundedVector<kT> per_mode(const double* values) const {
    if constexpr (kT != Eigen::Dynamic) {
      if (modes() == kT) return Eigen::Matrix<double, kT, 1>::Map(values);
    }
    return ConstVectorMap(values, modes());
  }

  Problem problem_;
};

/// The solution of a problem whose sizes are known at run time.
using Bottleneck = BasicBottleneck<detail::SharedProblem>;

}  // namespace gaussib
