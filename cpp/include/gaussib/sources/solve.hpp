// The bottleneck of given covariances: Σx (n x n), Σy (m x m) and Σxy = E[x yᵀ] (n x m).
//
// They may be singular, and their variables may have any units. What is not finite, symmetric and
// jointly positive semidefinite, to rounding, is refused.
#pragma once

#include "gaussib/batch.hpp"

namespace gaussib {

/// The most variables on either side of a problem that is solved on the stack.
inline constexpr int kMaxFixedSize = 16;

/// Solves every problem of the broadcast batch. The result keeps its own copy of the covariances.
GAUSSIB_API Batch solve_batch(const StackView& cov_x, const StackView& cov_y,
                              const StackView& cov_xy, Options options = {});

/// Solves one problem, given as any Eigen matrices.
inline Bottleneck solve(const MatrixIn& cov_x, const MatrixIn& cov_y, const MatrixIn& cov_xy,
                        const Options& options = {}) {
  return solve_batch(StackView::of(cov_x), StackView::of(cov_y), StackView::of(cov_xy), options)[0];
}

/// The same for matrices whose sizes are fixed at compile time, up to kMaxFixedSize. It never
/// allocates, and its result lives on the stack, with the methods of Bottleneck.
template <class X, class Y, class XY,
          class = std::enable_if_t<detail::kAreFixed<kMaxFixedSize, X, Y, XY>>>
auto solve(const X& cov_x, const Y& cov_y, const XY& cov_xy, Status* status = nullptr) {
  constexpr int kN = X::RowsAtCompileTime;
  constexpr int kM = Y::RowsAtCompileTime;
  static_assert(kN > 0 && kM > 0, "cov_x and cov_y must not be empty");
  static_assert(XY::RowsAtCompileTime == kN && XY::ColsAtCompileTime == kM,
                "cov_xy must have the rows of cov_x and the columns of cov_y");
  return BasicBottleneck<detail::FixedProblem<kN, kM>>(std::in_place, cov_x, cov_y, cov_xy, status);
}

}  // namespace gaussib
