// The operations of backend.hpp, on Eigen alone.
#pragma once

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <stdexcept>

namespace gaussib::linalg {
namespace detail {

/// Calls use(op(a)).
template <class Use>
void with_op(const ConstView& a, Op op, const Use& use) {
  if (op == Op::plain) {
    use(a);
  } else {
    use(a.transpose());
  }
}

}  // namespace detail

inline void multiply_large(const ConstView& a, Op op_a, const ConstView& b, Op op_b, View out,
                           double scale, double keep) {
  if (keep == 0) {
    out.setZero();
  } else {
    out *= keep;
  }
  detail::with_op(a, op_a, [&](const auto& left) {
    detail::with_op(b, op_b, [&](const auto& right) { out.noalias() += scale * left * right; });
  });
}

inline void multiply_symmetric(const ConstView& s, const ConstView& b, View out) {
  out.noalias() = s.selfadjointView<Eigen::Lower>() * b;
}

inline void gram_large(const ConstView& a, Op op, View out, double scale, double keep) {
  if (keep == 0) {
    out.triangularView<Eigen::Lower>().setZero();
  } else {
    out.triangularView<Eigen::Lower>() *= keep;
  }
  if (a.size() == 0) return;
  detail::with_op(a, op, [&](const auto& factor) {
    out.selfadjointView<Eigen::Lower>().rankUpdate(factor, scale);
  });
}

inline void subtract_symmetrised(const ConstView& a, const ConstView& b, View out) {
  out.triangularView<Eigen::Lower>() -= a * b.transpose();
  out.triangularView<Eigen::Lower>() -= b * a.transpose();
}

inline void solve_triangular_large(Side side, const ConstView& lower, Op op, View b) {
  if (b.size() == 0) return;
  const auto solve = [&](const auto& triangle) {
    if (side == Side::left) {
      triangle.template solveInPlace<Eigen::OnTheLeft>(b);
    } else {
      triangle.template solveInPlace<Eigen::OnTheRight>(b);
    }
  };
  if (op == Op::plain) {
    solve(lower.triangularView<Eigen::Lower>());
  } else {
    solve(lower.transpose().triangularView<Eigen::Upper>());
  }
}

inline void multiply_triangular(const ConstView& lower, Op op, View b) {
  if (b.size() == 0) return;
  Scratch before(b.rows(), b.cols());
  before = b;
  if (op == Op::plain) {
    b.noalias() = lower.triangularView<Eigen::Lower>() * before;
  } else {
    b.noalias() = lower.transpose().triangularView<Eigen::Upper>() * before;
  }
}

inline bool cholesky_large(View a) {
  // Eigen::LLT would also read the matrix once more for its norm.
  return Eigen::internal::llt_inplace<double, Eigen::Lower>::blocked(a) < 0;
}

inline void factor_qr(View a, VectorView tau) { tau = Eigen::HouseholderQR<View>(a).hCoeffs(); }

inline void all_tridiagonal_vectors(Vector diagonal, Vector subdiagonal, View out) {
  Eigen::SelfAdjointEigenSolver<Matrix> solver;
  solver.computeFromTridiagonal(diagonal, subdiagonal);
  if (solver.info() != Eigen::Success) throw std::runtime_error("eigenvectors did not converge");
  out = solver.eigenvectors();
}

}  // namespace gaussib::linalg
