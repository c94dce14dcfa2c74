#include "linalg/squarings.hpp"

namespace gaussib::linalg {

Matrix sandwich(const ConstView& a, const ConstView& s) { return outer_products(times(a, s), a); }

Matrix power(Matrix base, Index exponent) {
  Matrix result = Matrix::Identity(base.rows(), base.cols());
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) result = times(result, base);
    if (exponent > 1) base = times(base, base);
  }
  return result;
}

Squarings::Squarings(Matrix m) {
  // 2⁴⁴ steps tell a radius of 1 - 1e-11 from 1, and are too few for rounding to pass for decay.
  constexpr std::size_t kMostSquarings = 44;
  constexpr double kNegligible = 1e-18;
  squares_.reserve(12);
  while (true) {
    const double size = m.squaredNorm();
    vanishes_ = size < kNegligible * kNegligible;
    if (vanishes_ || !(size < kInfinity) || squares_.size() == kMostSquarings) return;
    squares_.push_back(std::move(m));
    m = times(squares_.back(), squares_.back());
  }
}

Matrix Squarings::sum(Op op, Matrix x, const Squarings& right, Op right_op) const {
  const std::size_t terms = std::min(squares_.size(), right.squares_.size());
  if (x.rows() == x.cols()) {
    if (x.rows() == 2) return small_sum<2>(op, x, right, right_op, terms);
    if (x.rows() == 3) return small_sum<3>(op, x, right, right_op, terms);
    if (x.rows() == 4) return small_sum<4>(op, x, right, right_op, terms);
  }
  Scratch half(x.rows(), x.cols());
  for (std::size_t j = 0; j < terms; ++j) {
    multiply(squares_[j], op, x, Op::plain, half);
    multiply(half, Op::plain, right.squares_[j], right_op, x, 1, 1);
  }
  return x;
}

Matrix Squarings::adjoint_lyapunov(const Matrix& x) const {
  return sum(Op::transposed, x, *this, Op::plain);
}

}  // namespace gaussib::linalg
