#include "linalg/pivoted_cholesky.hpp"

namespace gaussib::linalg::detail {

namespace {

/// Exchanges variables i < j in a lower triangle.
void swap_variables(View& a, Index i, Index j) {
  const Index below = a.rows() - j - 1;
  std::swap(a(i, i), a(j, j));
  for (Index k = 0; k < i; ++k) std::swap(a(i, k), a(j, k));
  for (Index k = i + 1; k < j; ++k) std::swap(a(k, i), a(j, k));
  a.col(i).tail(below).swap(a.col(j).tail(below));
}

}  // namespace

}  // namespace gaussib::linalg::detail

namespace gaussib::linalg {

Index pivoted_cholesky(View a, Index* order, double tolerance) {
  constexpr Index kBlock = 48;
  const Index n = a.rows();
  const auto add_scaled = GAUSSIB_DISPATCH(add_scaled);
  Scratch state(n, 2);
  auto variance = state.col(0);
  auto unexplained = state.col(1);
  variance = unexplained = a.diagonal();

  Index rank = 0;
  for (Index first = 0; first == rank && rank < n; first += kBlock) {
    for (; rank < std::min(n, first + kBlock); ++rank) {
      Index pivot = -1;
      double largest = tolerance;
      for (Index i = rank; i < n; ++i) {
        if (!(variance[i] > 0 && unexplained[i] > largest * variance[i])) continue;
        largest = unexplained[i] / variance[i];
        pivot = i;
      }
      if (pivot < 0) break;
      if (pivot > rank) {
        detail::swap_variables(a, rank, pivot);
        state.row(rank).swap(state.row(pivot));
        std::swap(order[rank], order[pivot]);
      }
      auto column = a.col(rank).tail(n - rank - 1);
      for (Index k = first; k < rank; ++k) {
        add_scaled(-a(rank, k), &a(rank, k) + 1, column.data(), column.size());
      }
      a(rank, rank) = std::sqrt(unexplained[rank]);
      column /= a(rank, rank);
      unexplained.tail(column.size()) -= column.cwiseAbs2();
    }
    if (rank > first && rank < n) {
      gram(a.block(rank, first, n - rank, rank - first), Op::plain,
           a.bottomRightCorner(n - rank, n - rank), -1, 1);
    }
  }
  return rank;
}

}  // namespace gaussib::linalg
