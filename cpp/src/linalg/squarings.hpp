// Powers of a stable matrix, and the infinite sums that repeated squaring gives.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "linalg/products.hpp"

namespace gaussib::linalg {

/// a s aᵀ
Matrix sandwich(const ConstView& a, const ConstView& s);

/// base to the exponent
Matrix power(Matrix base, Index exponent);

/// M, M², M⁴, ... for as long as they matter.
class Squarings {
 public:
  Squarings() = default;
  explicit Squarings(Matrix m);

  bool is_stable() const { return vanishes_; }

  /// A number of steps after which nothing is left of a state.
  Index memory() const { return Index{1} << squares_.size(); }

  /// Σ op(M)ʲ x op(R)ʲ over j ≥ 0, which solves X = op(M) X op(R) + x.
  Matrix sum(Op op, Matrix x, const Squarings& right, Op right_op) const;

  /// Solves X = M X Mᵀ + x.
  Matrix lyapunov(const Matrix& x) const { return sum(Op::plain, x, *this, Op::transposed); }

  /// Solves X = Mᵀ X M + x.
  Matrix adjoint_lyapunov(const Matrix& x) const;

 private:
  /// The same in registers, for the sizes at which a search spends most of its time here.
  template <int K>
  Matrix small_sum(Op op, const Matrix& start, const Squarings& right, Op right_op,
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

}  // namespace gaussib::linalg
