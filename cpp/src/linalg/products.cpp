#include "linalg/products.hpp"

namespace gaussib::linalg {

Matrix product(const ConstView& a, Op op_a, const ConstView& b, Op op_b) {
  Matrix out(op_a == Op::plain ? a.rows() : a.cols(), op_b == Op::plain ? b.cols() : b.rows());
  multiply(a, op_a, b, op_b, out);
  return out;
}

Matrix times(const ConstView& a, const ConstView& b) { return product(a, Op::plain, b, Op::plain); }

Matrix inner_products(const ConstView& a, const ConstView& b) {
  return product(a, Op::transposed, b, Op::plain);
}

Matrix outer_products(const ConstView& a, const ConstView& b) {
  return product(a, Op::plain, b, Op::transposed);
}

Matrix qr_triangle(Matrix a) {
  if (a.rows() <= a.cols()) return a;
  Vector tau(a.cols());
  if (a.cols() > 0) factor_qr(a, tau);
  return a.topRows(a.cols()).triangularView<Eigen::Upper>();
}

}  // namespace gaussib::linalg
