#include "linalg/reflectors.hpp"

namespace gaussib::linalg {

void apply_in_turn(const std::vector<Reflection>& steps, View target, int threads) {
  parallel_for(target.cols(), kPanelColumns, threads, [&](Index begin, Index end) {
    Buffer<> work(target.rows() * kPanelColumns);
    GAUSSIB_DISPATCH(reflect_columns)(steps.data(), static_cast<Index>(steps.size()),
                                      target.col(begin).data(), target.outerStride(), target.rows(),
                                      end - begin, work.data());
  });
}

BlockReflector::BlockReflector(const ConstView& stored, const ConstVectorView& tau)
    : v(stored.leftCols(tau.size()).triangularView<Eigen::UnitLower>()), s(tau.size(), tau.size()) {
  for (Index j = 0; j < tau.size(); ++j) {
    if (tau[j] == 0) v.col(j).setZero();
  }
  gram(v, Op::transposed, s);
  for (Index j = 0; j < tau.size(); ++j) s(j, j) = tau[j] == 0 ? 1 : 1 / tau[j];
}

void BlockReflector::apply(View target) const {
  Matrix weights(target.cols(), v.cols());
  multiply(target, Op::transposed, v, Op::plain, weights);
  solve_triangular(Side::right, s, Op::plain, weights);
  multiply(v, Op::plain, weights, Op::transposed, target, -1, 1);
}

void apply_reflectors(const ConstView& stored, const ConstVectorView& tau, View target) {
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
