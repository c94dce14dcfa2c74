// A checked covariance as P Σ Pᵀ = L Lᵀ, where L has one column per independent variable.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>

#include "dense/tolerance.hpp"
#include "gaussib/sources/solve.hpp"
#include "linalg/backend.hpp"
#include "linalg/noise.hpp"
#include "linalg/pivoted_cholesky.hpp"
#include "runtime/memory.hpp"
#include "theory/conventions.hpp"

namespace gaussib {

/// "White" coordinates are those in which Σ is the identity: a filter b becomes Lᵀ P b.
template <int MaxSize = Eigen::Dynamic>
class Whitener {
  using Op = linalg::Op;
  using Side = linalg::Side;

 public:
  Whitener() = default;

  Whitener(const StridedMap& cov, const char* name, const Tolerance& tolerance, int threads = 0)
      : factor_(cov.rows(), cov.rows(), Use::triangle),
        deviations_(cov.rows()),
        order_(cov.rows()),
        rank_(cov.rows()) {
    const ThreadLimit limit(threads);
    std::iota(order_.begin(), order_.end(), Index{0});
    linalg::read_covariance(cov, name, tolerance.asymmetry, deviations_, factor_, threads);
    const bool definite = linalg::cholesky(factor_);
    if (definite && 100 * tolerance.rounding * estimate_inverse_norm() < 1) return;

    // Nearly singular: only pivoting can tell the rank.
    linalg::read_covariance(cov, name, tolerance.asymmetry, deviations_, factor_, threads);
    rank_ = linalg::pivoted_cholesky(factor_, order_.data(), tolerance.rounding);
    clear_remainder(name, tolerance.rounding * tolerance.margin());
    if (rank_ > 0) inverse_norm_ = estimate_inverse_norm();
  }

  Index size() const { return order_.size(); }
  Index rank() const { return rank_; }

  /// The variable at place i of the factor. The independent ones come first.
  Index variable(Index i) const { return order_[i]; }
  double deviation(Index i) const { return deviations_[order_[i]]; }

  /// The rows of L for the independent variables.
  auto triangle() const { return factor_.topLeftCorner(rank_, rank_); }

  /// Writes C, where dependent variables = C independent ones.
  void dependence(View out) const {
    out = factor_.bottomLeftCorner(size() - rank_, rank_);
    linalg::solve_triangular(Side::right, triangle(), Op::plain, out);
  }

  /// About the largest eigenvalue of the independent variables' inverse correlation matrix.
  double inverse_norm() const { return inverse_norm_; }

  bool is_in_order() const { return std::is_sorted(order_.begin(), order_.end()); }

  /// out = P b
  void apply_order(const ConstView& b, View out) const {
    for (Index j = 0; j < b.cols(); ++j) {
      for (Index i = 0; i < size(); ++i) out(i, j) = b(order_[i], j);
    }
  }

  /// b = Pᵀ b
  void restore_order(View b) const {
    if (is_in_order()) return;
    Scratch column(size(), 1);
    for (Index j = 0; j < b.cols(); ++j) {
      column = b.col(j);
      for (Index i = 0; i < size(); ++i) b(order_[i], j) = column(i, 0);
    }
  }

  /// out = Lᵀ P b, with zeros below the rank.
  void to_white(const ConstView& b, View out) const {
    apply_order(b, out);
    linalg::multiply_triangular(factor_, Op::transposed, out);
  }

  /// b = Pᵀ L b: from covariances with white variables to those with the given ones.
  void colour(View b) const {
    b.bottomRows(size() - rank_).setZero();
    linalg::multiply_triangular(factor_, Op::plain, b);
    restore_order(b);
  }

  /// Σ, rebuilt from L.
  void covariance(View out) const {
    constexpr Index kPanel = 64;  // Panels skip most of L's zeros.
    out.setZero();
    for (Index first = 0; first < rank_; first += kPanel) {
      const Index rows = size() - first;
      Scratch panel(rows, std::min(kPanel, rank_ - first));
      panel =
          factor_.block(first, first, rows, panel.cols()).template triangularView<Eigen::Lower>();
      linalg::gram(panel, Op::plain, out.bottomRightCorner(rows, rows), 1, 1);
    }
    linalg::mirror_lower(out);
    if (is_in_order()) return;
    restore_order(out);
    out.transposeInPlace();
    restore_order(out);
  }

  /// Turns white directions, in the top rank() rows of b, into filters with the sign rule applied.
  /// Dependent variables share the weight: each filter is the shortest in standard deviations.
  void to_filters(View b) const {
    linalg::solve_triangular(Side::left, triangle(), Op::transposed, b.topRows(rank_));
    if (rank_ < size()) share_weight(b);
    restore_order(b);
    const BoundedVector<MaxSize> variances = deviations_.cwiseAbs2();
    for (Index j = 0; j < b.cols(); ++j)
      baseline::orient(b.col(j).data(), variances.data(), size());
  }

  /// How much rounding in Σ is amplified along each white direction, which is overwritten.
  void add_sensitivities(View white, VectorView out) const {
    linalg::solve_triangular(Side::left, triangle(), Op::transposed, white);
    for (Index i = 0; i < rank_; ++i) white.row(i) *= deviation(i);
    out += white.colwise().squaredNorm().transpose();
  }

 private:
  // One step of inverse iteration, which finds a nearly singular direction at once.
  double estimate_inverse_norm() {
    const auto add_scaled = GAUSSIB_DISPATCH(add_scaled);
    const auto dot = GAUSSIB_DISPATCH(dot);
    Scratch probe(rank_, 1);
    linalg::fill_with_noise(probe);
    double* z = probe.data();
    for (Index i = 0; i < rank_; ++i) z[i] *= deviation(i);
    for (Index j = 0; j < rank_; ++j) {
      z[j] /= factor_(j, j);
      add_scaled(-z[j], &factor_(j, j) + 1, z + j + 1, rank_ - j - 1);
    }
    const double before = probe.squaredNorm();
    for (Index j = rank_; j-- > 0;) {
      z[j] = (z[j] - dot(&factor_(j, j) + 1, z + j + 1, rank_ - j - 1)) / factor_(j, j);
    }
    for (Index i = 0; i < rank_; ++i) z[i] *= deviation(i);
    return inverse_norm_ = probe.squaredNorm() / before;
  }

  // What the independent variables leave unexplained must be rounding.
  void clear_remainder(const char* name, double allowed) {
    for (Index j = rank_; j < size(); ++j) {
      for (Index i = j; i < size(); ++i) {
        if (!(std::abs(factor_(i, j)) <= allowed * deviation(i) * deviation(j))) {
          refuse(name, " is not positive semidefinite: the covariances of variable ", order_[i],
                 " are too large for the variances");
        }
        factor_(i, j) = 0;
      }
    }
  }

  // With dependent = C independent in standard units, b becomes [I; C] (I + CᵀC)⁻¹ b.
  void share_weight(View& b) const {
    const Index dependent = size() - rank_;
    Scratch c(dependent, rank_);
    dependence(c);
    for (Index i = 0; i < rank_; ++i) c.col(i) *= deviation(i);
    for (Index i = 0; i < dependent; ++i) c.row(i) *= inverse_deviation(rank_ + i);
    Scratch normal(rank_, rank_);
    linalg::gram(c, Op::transposed, normal);
    normal.diagonal().array() += 1;
    if (!linalg::cholesky(normal)) refuse("the variables are too nearly dependent to separate");

    auto top = b.topRows(rank_);
    for (Index i = 0; i < rank_; ++i) top.row(i) *= deviation(i);
    linalg::solve_triangular(Side::left, normal, Op::plain, top);
    linalg::solve_triangular(Side::left, normal, Op::transposed, top);
    linalg::multiply(c, Op::plain, top, Op::plain, b.bottomRows(dependent));
    for (Index i = 0; i < size(); ++i) b.row(i) *= inverse_deviation(i);
  }

  double inverse_deviation(Index i) const { return deviation(i) > 0 ? 1 / deviation(i) : 0; }

  Storage<MaxSize, MaxSize> factor_;  // Only the lower triangle is ever touched.
  BoundedVector<MaxSize> deviations_;
  BoundedVector<MaxSize, Index> order_;
  Index rank_ = 0;
  double inverse_norm_ = 0;
};

extern template class Whitener<>;
extern template class Whitener<kMaxFixedSize>;

}  // namespace gaussib
