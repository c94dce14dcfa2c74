// Products of Householder reflectors I - tau v vᵀ.
#pragma once

#include <algorithm>
#include <vector>

#include "linalg/backend.hpp"
#include "runtime/lanes.hpp"
#include "runtime/memory.hpp"
#include "runtime/parallel.hpp"

namespace gaussib::linalg {

inline constexpr Index kPanelColumns = 32;

/// One reflector, acting on rows [first_row, first_row + size). vector[0] is taken to be 1.
struct Reflection {
  const double* vector;
  double tau;
  int first_row;
  int size;
};

}  // namespace gaussib::linalg

#define GAUSSIB_KERNEL "linalg/reflectors.inl"
#include "runtime/each_target.hpp"

namespace gaussib::linalg {

/// Applies the steps to target, in order.
inline void apply_in_turn(const std::vector<Reflection>& steps, View target, int threads) {
  parallel_for(target.cols(), kPanelColumns, threads, [&](Index begin, Index end) {
    Buffer<> work(target.rows() * kPanelColumns);
    GAUSSIB_DISPATCH(reflect_columns)(steps.data(), static_cast<Index>(steps.size()),
                                      target.col(begin).data(), target.outerStride(), target.rows(),
                                      end - begin, work.data());
  });
}

/// H₁ H₂ ... = I - V S⁻ᵀ Vᵀ, where S is the lower triangle of VᵀV with 1 / tau on its diagonal.
struct BlockReflector {
  Matrix v;
  Matrix s;

  /// From reflectors stored as factor_qr leaves them.
  BlockReflector(const ConstView& stored, const ConstVectorView& tau)
      : v(stored.leftCols(tau.size()).triangularView<Eigen::UnitLower>()),
        s(tau.size(), tau.size()) {
    for (Index j = 0; j < tau.size(); ++j) {
      if (tau[j] == 0) v.col(j).setZero();
    }
    gram(v, Op::transposed, s);
    for (Index j = 0; j < tau.size(); ++j) s(j, j) = tau[j] == 0 ? 1 : 1 / tau[j];
  }

  void apply(View target) const {
    Matrix weights(target.cols(), v.cols());
    multiply(target, Op::transposed, v, Op::plain, weights);
    solve_triangular(Side::right, s, Op::plain, weights);
    multiply(v, Op::plain, weights, Op::transposed, target, -1, 1);
  }
};

/// target = H₁ H₂ ... target, for reflectors stored as factor_qr leaves them.
inline void apply_reflectors(const ConstView& stored, const ConstVectorView& tau, View target) {
  constexpr Index kBlock = 128;
  constexpr Index kFitsInCache = 320;
  const Index rows = target.rows();
  if (rows <= kFitsInCache || target.cols() <= kPanelColumns) {
    std::vector<Reflection> steps;
    steps.reserve(static_cast<std::size_t>(tau.size()));
    for (Index j = tau.size(); j-- > 0;) {
      steps.push_back(
          {stored.col(j).data() + j, tau[j], static_cast<int>(j), static_cast<int>(rows - j)});
    }
    apply_in_turn(steps, target, 1);
    return;
  }
  for (Index end = tau.size(); end > 0; end -= kBlock) {
    const Index begin = std::max<Index>(end - kBlock, 0);
    const BlockReflector block(stored.block(begin, begin, rows - begin, end - begin),
                               tau.segment(begin, end - begin));
    block.apply(target.bottomRows(rows - begin));
    check_interrupt();
  }
}

}  // namespace gaussib::linalg
