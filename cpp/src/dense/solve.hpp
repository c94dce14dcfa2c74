// From covariances to the bottleneck, by the route that suits their size.
#pragma once

#include <memory>
#include <type_traits>

#include "dense/fixed.hpp"
#include "dense/options.hpp"

namespace gaussib {

/// Solves every problem of the broadcast batch. The result keeps its own copy of the covariances.
Batch solve_batch(const StackView& cov_x, const StackView& cov_y, const StackView& cov_xy,
                  Options options = {});

namespace detail {

template <class Dense>
inline constexpr bool kIsSmallAndFixed =
    Dense::SizeAtCompileTime != Eigen::Dynamic && Dense::RowsAtCompileTime <= kMaxFixedSize &&
    Dense::ColsAtCompileTime <= kMaxFixedSize;

template <class... Dense>
inline constexpr double kPrecisionOf =
    (std::is_same_v<typename Dense::Scalar, float> || ...) ? kFloatEpsilon : kEpsilon;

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
