// The operations of backend.hpp, without LAPACK. Triangles are split until nearly all the work
// is in general products. QR and the tridiagonal eigenvectors are left to Eigen.

#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <stdexcept>

#include "linalg/backend_table.hpp"
#include "linalg/general_product.hpp"

namespace gaussib::linalg::detail {

namespace {

constexpr Index kLeaf = 24;

/// Products of this many multiplications go column by column, and stay off the heap.
constexpr Index kModest = Index{16} * 16 * 32;

StridedMap with_strides(const ConstView& a, Op op) {
  return op == Op::plain ? strided(a) : strided(a.transpose());
}

/// The lower triangle of out += scale op(a) op(b)ᵀ.
void add_lower_product(const ConstView& a, const ConstView& b, Op op, View out, double scale) {
  const Index n = out.rows();
  if (n <= 2 * kLeaf) {
    Scratch square(n, n);
    multiply(a, op, b, flipped(op), square, scale);
    out.triangularView<Eigen::Lower>() += square;
    return;
  }
  const Index half = half_of(n);
  const Index rest = n - half;
  const auto top = rows_of(b, op, 0, half);
  const auto bottom = rows_of(a, op, half, rest);
  add_lower_product(rows_of(a, op, 0, half), top, op, out.topLeftCorner(half, half), scale);
  multiply(bottom, op, top, flipped(op), out.bottomLeftCorner(rest, half), scale, 1);
  add_lower_product(bottom, rows_of(b, op, half, rest), op, out.bottomRightCorner(rest, rest),
                    scale);
}

void eigen_multiply(const ConstView& a, Op op_a, const ConstView& b, Op op_b, View out,
                    double scale, double keep) {
  if (keep == 0) {
    out.setZero();
  } else if (keep != 1) {
    out *= keep;
  }
  if (a.size() * out.cols() > kModest && out.cols() > 2) {
    add_general_product(with_strides(a, op_a), with_strides(b, op_b), out, scale);
    return;
  }
  const auto add_scaled = GAUSSIB_DISPATCH(add_scaled);
  const auto dot = GAUSSIB_DISPATCH(dot);
  Scratch weights(op_a == Op::plain ? a.cols() : a.rows(), 1);
  for (Index j = 0; j < out.cols(); ++j) {
    weights = scale * with_strides(b, op_b).col(j);
    for (Index k = 0; k < a.cols(); ++k) {
      if (op_a == Op::plain) {
        add_scaled(weights(k), a.col(k).data(), out.col(j).data(), a.rows());
      } else {
        out(k, j) += dot(a.col(k).data(), weights.data(), a.rows());
      }
    }
  }
}

void eigen_multiply_symmetric(const ConstView& s, const ConstView& b, View out) {
  if (s.rows() <= 2 * kLeaf) {
    multiply(Matrix(s.selfadjointView<Eigen::Lower>()), Op::plain, b, Op::plain, out);
    return;
  }
  const Index half = half_of(s.rows());
  const Index rest = s.rows() - half;
  const auto coupling = s.bottomLeftCorner(rest, half);
  eigen_multiply_symmetric(s.topLeftCorner(half, half), b.topRows(half), out.topRows(half));
  eigen_multiply_symmetric(s.bottomRightCorner(rest, rest), b.bottomRows(rest),
                           out.bottomRows(rest));
  multiply(coupling, Op::transposed, b.bottomRows(rest), Op::plain, out.topRows(half), 1, 1);
  multiply(coupling, Op::plain, b.topRows(half), Op::plain, out.bottomRows(rest), 1, 1);
}

void eigen_gram(const ConstView& a, Op op, View out, double scale, double keep) {
  if (keep == 0) {
    out.triangularView<Eigen::Lower>().setZero();
  } else if (keep != 1) {
    out.triangularView<Eigen::Lower>() *= keep;
  }
  add_lower_product(a, a, op, out, scale);
}

void eigen_subtract_symmetrised(const ConstView& a, const ConstView& b, View out) {
  add_lower_product(a, b, Op::plain, out, -1);
  add_lower_product(b, a, Op::plain, out, -1);
}

void eigen_solve_triangular(Side side, const ConstView& lower, Op op, View b) {
  if (side == Side::left) {
    Scratch transposed(b.cols(), b.rows());
    transposed = b.transpose();
    eigen_solve_triangular(Side::right, lower, flipped(op), transposed);
    b = transposed.transpose();
    return;
  }
  const auto add_scaled = GAUSSIB_DISPATCH(add_scaled);
  const Steps<const double> triangle(lower, op);
  for (Index step = 0; step < b.cols(); ++step) {
    const Index j = op == Op::plain ? b.cols() - 1 - step : step;
    const Index first = op == Op::plain ? j + 1 : 0;
    for (Index k = first; k < first + step; ++k)
      add_scaled(-triangle(k, j), b.col(k).data(), b.col(j).data(), b.rows());
    b.col(j) /= triangle(j, j);
  }
}

void eigen_multiply_triangular(const ConstView& lower, Op op, View b) {
  if (lower.rows() <= 2 * kLeaf) {
    Scratch square(lower.rows(), lower.rows());
    Scratch before(b.rows(), b.cols());
    square = lower.triangularView<Eigen::Lower>();
    before = b;
    multiply(square, op, before, Op::plain, b);
    return;
  }
  const Index half = half_of(lower.rows());
  const Index rest = lower.rows() - half;
  const auto coupling = lower.bottomLeftCorner(rest, half);
  // Each half is used before it is overwritten.
  if (op == Op::plain) {
    eigen_multiply_triangular(lower.bottomRightCorner(rest, rest), op, b.bottomRows(rest));
    multiply(coupling, op, b.topRows(half), Op::plain, b.bottomRows(rest), 1, 1);
  }
  eigen_multiply_triangular(lower.topLeftCorner(half, half), op, b.topRows(half));
  if (op == Op::transposed) {
    multiply(coupling, op, b.bottomRows(rest), Op::plain, b.topRows(half), 1, 1);
    eigen_multiply_triangular(lower.bottomRightCorner(rest, rest), op, b.bottomRows(rest));
  }
}

void eigen_factor_qr(View a, VectorView tau) { tau = Eigen::HouseholderQR<View>(a).hCoeffs(); }

void eigen_all_tridiagonal_vectors(Vector diagonal, Vector subdiagonal, View out) {
  Eigen::SelfAdjointEigenSolver<Matrix> solver;
  solver.computeFromTridiagonal(diagonal, subdiagonal);
  if (solver.info() != Eigen::Success) throw std::runtime_error("eigenvectors did not converge");
  out = solver.eigenvectors();
}

}  // namespace

const Backend kOnEigen = {kLeaf,
                          kLeaf,
                          eigen_multiply,
                          eigen_multiply_symmetric,
                          eigen_gram,
                          eigen_subtract_symmetrised,
                          eigen_solve_triangular,
                          eigen_multiply_triangular,
                          cholesky_tiny,
                          eigen_factor_qr,
                          eigen_all_tridiagonal_vectors};

}  // namespace gaussib::linalg::detail
