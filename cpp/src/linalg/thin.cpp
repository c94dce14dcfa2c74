#include "linalg/thin.hpp"

namespace gaussib::linalg::thin {

void add_product(const ConstView& a, Op op, const ConstView& in, View out, double scale,
                 int threads) {
  const detail::Steps<const double> entries(a, op);
  const auto add = op == Op::plain ? GAUSSIB_DISPATCH(add_outer_products<true>)
                                   : GAUSSIB_DISPATCH(add_outer_products<false>);
  // Few columns of a are read at a time, so that the processor can follow each as a stream.
  const Index depth = op == Op::plain ? 32 : 1024;
  const Index chunk = round_up(chunk_size(static_cast<double>(in.size()) / 20), 64);
  parallel_for(out.cols(), chunk, threads, [&](Index begin, Index end) {
    for (Index first = 0; first < in.cols(); first += depth) {
      add({{in.col(first).data(), in.rows(), in.outerStride()},
           {&entries(begin, first), end - begin, entries.across, entries.down},
           std::min(depth, in.cols() - first),
           scale,
           out.col(begin).data(),
           out.outerStride(),
           false});
    }
  });
}

void solve(const ConstView& lower, Op op, View b, int threads) {
  constexpr Index kLeaf = 32;
  const Index n = lower.rows();
  if (n <= kLeaf) {
    solve_triangular(Side::right, lower, detail::flipped(op), b);
    return;
  }
  const Index half = round_up(n / 2, simd::kMaxWidth);
  const auto coupling = lower.bottomLeftCorner(n - half, half);
  if (op == Op::transposed) {
    solve(lower.bottomRightCorner(n - half, n - half), op, b.rightCols(n - half), threads);
    add_product(coupling, op, b.rightCols(n - half), b.leftCols(half), -1, threads);
  }
  solve(lower.topLeftCorner(half, half), op, b.leftCols(half), threads);
  if (op == Op::plain) {
    add_product(coupling, op, b.leftCols(half), b.rightCols(n - half), -1, threads);
    solve(lower.bottomRightCorner(n - half, n - half), op, b.rightCols(n - half), threads);
  }
}

}  // namespace gaussib::linalg::thin
