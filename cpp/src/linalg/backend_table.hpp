// The operations of backend.hpp on one thread, which LAPACK and Eigen each provide.
#pragma once

#include "linalg/backend.hpp"

namespace gaussib::linalg::detail {

struct Backend {
  Index largest_solve;     // Larger triangles are split, which leaves most of their work to the
  Index largest_cholesky;  // faster general product.
  decltype(&linalg::multiply) multiply;
  decltype(&linalg::multiply_symmetric) multiply_symmetric;
  decltype(&linalg::gram) gram;
  decltype(&linalg::subtract_symmetrised) subtract_symmetrised;
  decltype(&linalg::solve_triangular) solve_triangular;
  decltype(&linalg::multiply_triangular) multiply_triangular;
  decltype(&linalg::cholesky) cholesky;
  decltype(&linalg::factor_qr) factor_qr;
  decltype(&linalg::all_tridiagonal_vectors) all_tridiagonal_vectors;
};

extern const Backend kOnLapack;
extern const Backend kOnEigen;

/// Where to split a triangle.
inline Index half_of(Index size) { return round_up(size / 2, 16); }

/// Rows [start, start + count) of op(a), still to be taken with op.
inline auto rows_of(const ConstView& a, Op op, Index start, Index count) {
  return op == Op::plain ? a.block(start, 0, count, a.cols()) : a.block(0, start, a.rows(), count);
}

/// By plain loops.
bool cholesky_tiny(View a);

}  // namespace gaussib::linalg::detail
