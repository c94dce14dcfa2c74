// Products and factors as values, for formulas on matrices of modest size.
#pragma once

#include <algorithm>

#include "linalg/backend.hpp"

namespace gaussib::linalg {

/// op(a) op(b)
inline Matrix product(const ConstView& a, Op op_a, const ConstView& b, Op op_b) {
  Matrix out(op_a == Op::plain ? a.rows() : a.cols(), op_b == Op::plain ? b.cols() : b.rows());
  multiply(a, op_a, b, op_b, out);
  return out;
}

/// a b
inline Matrix times(const ConstView& a, const ConstView& b) {
  return product(a, Op::plain, b, Op::plain);
}

/// aᵀ b
inline Matrix inner_products(const ConstView& a, const ConstView& b) {
  return product(a, Op::transposed, b, Op::plain);
}

/// a bᵀ
inline Matrix outer_products(const ConstView& a, const ConstView& b) {
  return product(a, Op::plain, b, Op::transposed);
}

/// A matrix with the same inner products of its columns, and no more rows than columns.
inline Matrix shortened(Matrix a) {
  if (a.rows() <= a.cols()) return a;
  Vector tau(a.cols());
  if (a.cols() > 0) factor_qr(a, tau);
  return a.topRows(a.cols()).triangularView<Eigen::Upper>();
}

}  // namespace gaussib::linalg
