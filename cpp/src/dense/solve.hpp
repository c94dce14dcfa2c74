// From covariances to the bottleneck, by the route that suits their size.
#pragma once

#include <memory>
#include <type_traits>

#include "dense/batch_solver.hpp"
#include "dense/leading.hpp"

namespace gaussib {

/// Solves every problem of the broadcast batch. The result keeps its own copy of the covariances.
inline Batch solve_batch(const StackView& cov_x, const StackView& cov_y, const StackView& cov_xy,
                         Options options = {}) {
  options.validate();
  require_matching_sizes(cov_x.rows, cov_x.cols, cov_y.rows, cov_y.cols, cov_xy.rows, cov_xy.cols);
  constexpr const char* kNames = "cov_x, cov_y and cov_xy";
  const Shape shape = broadcast(broadcast(cov_x.shape, cov_y.shape, kNames), cov_xy.shape, kNames);
  if (cov_x.is_float || cov_y.is_float || cov_xy.is_float) {
    options.precision = std::max(options.precision, linalg::kFloatEpsilon);
  }
  if (shape.empty() && std::max(cov_x.rows, cov_y.rows) > kMaxFixedSize) {
    require_dense_memory(cov_x.rows, cov_y.rows, "use fewer variables");
    std::array<Matrix, 3> widened;
    try {
      const Covariances given{cov_x.as_doubles(widened[0]), cov_y.as_doubles(widened[1]),
                              cov_xy.as_doubles(widened[2]), options.precision};
      return {solve_large(given, options.modes, options.threads), shape, options};
    } catch (const std::invalid_argument&) {
      if (options.errors == Errors::raise) throw;  // Otherwise the batch route fills in NaN.
    }
  }
  const std::array<StackView, 3> views = {cov_x.transposed(), cov_y.transposed(),
                                          cov_xy.transposed()};
  return {BatchSolver(views, shape, options).run(), shape, options};
}

namespace detail {

template <class Dense>
inline constexpr bool kIsSmallAndFixed =
    Dense::SizeAtCompileTime != Eigen::Dynamic && Dense::RowsAtCompileTime <= kMaxFixedSize &&
    Dense::ColsAtCompileTime <= kMaxFixedSize;

template <class... Dense>
inline constexpr double kPrecisionOf =
    (std::is_same_v<typename Dense::Scalar, float> || ...) ? linalg::kFloatEpsilon : kEpsilon;

}  // namespace detail

/// Solves one problem, given as any Eigen matrices; cov_xy = E[x yᵀ].
template <class X, class Y, class XY>
Bottleneck solve(const Eigen::MatrixBase<X>& cov_x, const Eigen::MatrixBase<Y>& cov_y,
                 const Eigen::MatrixBase<XY>& cov_xy, Options options) {
  const ConstView x = cov_x.template cast<double>();
  const ConstView y = cov_y.template cast<double>();
  const ConstView xy = cov_xy.template cast<double>();
  options.precision = std::max(options.precision, detail::kPrecisionOf<X, Y, XY>);
  return solve_batch(StackView::of(x), StackView::of(y), StackView::of(xy), options)[0];
}

/// The same with default options. Fixed sizes up to kMaxFixedSize give a result that lives on the
/// stack, with the methods of Bottleneck.
template <class X, class Y, class XY>
auto solve(const Eigen::MatrixBase<X>& cov_x, const Eigen::MatrixBase<Y>& cov_y,
           const Eigen::MatrixBase<XY>& cov_xy) {
  if constexpr (detail::kIsSmallAndFixed<X> && detail::kIsSmallAndFixed<Y> &&
                detail::kIsSmallAndFixed<XY>) {
    constexpr int kN = X::RowsAtCompileTime;
    constexpr int kM = Y::RowsAtCompileTime;
    static_assert(XY::RowsAtCompileTime == kN && XY::ColsAtCompileTime == kM,
                  "cov_xy must have the rows of cov_x and the columns of cov_y");
    return BasicBottleneck<FixedProblem<kN, kM>>(std::in_place, cov_x, cov_y, cov_xy,
                                                 detail::kPrecisionOf<X, Y, XY>);
  } else {
    return solve(cov_x, cov_y, cov_xy, Options{});
  }
}

}  // namespace gaussib
