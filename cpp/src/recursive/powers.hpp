// Powers of a stable matrix, and the infinite sums that repeated squaring gives.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "linalg/products.hpp"

namespace gaussib::recursive {

using linalg::inner_products;
using linalg::Op;
using linalg::outer_products;
using linalg::times;

/// a s aᵀ
inline Matrix sandwich(const ConstView& a, const ConstView& s) {
  return outer_products(times(a, s), a);
}

inline Matrix power(Matrix base, Index exponent) {
  Matrix result = Matrix::Identity(base.rows(), base.cols());
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) result = times(result, base);
    if (exponent > 1) base = times(base, base);
  }
  return result;
}

/// M, M², M⁴, ... for as long as they matter.
class Powers {
 public:
  Powers() = default;
  explicit Powers(Matrix m) {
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

  bool is_stable() const { return vanishes_; }

  /// A number of steps after which nothing is left of a state.
  Index memory() const { return Index{1} << squares_.size(); }

  /// Σ op(M)ʲ x op(R)ʲ over j ≥ 0, which solves X = op(M) X op(R) + x.
  Matrix sum(Op op, Matrix x, const Powers& right, Op right_op) const {
    const std::size_t terms = std::min(squares_.size(), right.squares_.size());
    if (x.rows() == x.cols()) {
      if (x.rows() == 2) return small_sum<2>(op, x, right, right_op, terms);
      if (x.rows() == 3) return small_sum<3>(op, x, right, right_op, terms);
      if (x.rows() == 4) return small_sum<4>(op, x, right, right_op, terms);
    }
    Scratch half(x.rows(), x.cols());
    for (std::size_t j = 0; j < terms; ++j) {
      linalg::multiply(squares_[j], op, x, Op::plain, half);
      linalg::multiply(half, Op::plain, right.squares_[j], right_op, x, 1, 1);
    }
    return x;
  }

  /// Solves X = M X Mᵀ + x.
  Matrix lyapunov(const Matrix& x) const { return sum(Op::plain, x, *this, Op::transposed); }

  /// Solves X = Mᵀ X M + x.
  Matrix adjoint_lyapunov(const Matrix& x) const {
    return sum(Op::transposed, x, *this, Op::plain);
  }

 private:
  /// The same in registers, for the sizes at which a search spends most of its time here.
  template <int K>
  Matrix small_sum(Op op, const Matrix& start, const Powers& right, Op right_op,
                   std::size_t terms) const {
    using Small = Eigen::Matrix<double, K, K>;
    const auto applied = [](Op how, const Small& m) {
      return how == Op::plain ? m : Small(m.transpose());
    };
    Small x = start;
    for (std::size_t j = 0; j < terms; ++j) {
      x += applied(op, squares_[j]) * x * applied(right_op, right.squares_[j]);
    }
    return x;
  }

  std::vector<Matrix> squares_;
  bool vanishes_ = false;
};

}  // namespace gaussib::recursive
