// Large dense operations: one interface, served by LAPACK or by Eigen.
// Symmetric and triangular matrices are read and written in their lower triangle only.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "runtime/blas.hpp"
#include "runtime/parallel.hpp"

namespace gaussib::linalg {

enum class Op : std::uint8_t { plain, transposed };
enum class Side : std::uint8_t { left, right };

/// out = scale op(a) op(b) + keep out. With keep = 0, `out` need not be initialised.
inline void multiply_large(const ConstView& a, Op op_a, const ConstView& b, Op op_b, View out,
                           double scale, double keep);

/// out = s b, for symmetric s.
inline void multiply_symmetric(const ConstView& s, const ConstView& b, View out);

/// out = scale op(a) op(a)ᵀ + keep out.
inline void gram_large(const ConstView& a, Op op, View out, double scale, double keep);

/// out -= a bᵀ + b aᵀ.
inline void subtract_symmetrised(const ConstView& a, const ConstView& b, View out);

/// b = op(lower)⁻¹ b on the left, or b op(lower)⁻¹ on the right.
inline void solve_triangular_leaf(Side side, const ConstView& lower, Op op, View b);

/// b = op(lower) b.
inline void multiply_triangular(const ConstView& lower, Op op, View b);

/// Overwrites a with its Cholesky factor. False if a is not positive definite.
[[nodiscard]] inline bool cholesky_large(View a);

/// Householder QR: R in the upper triangle, reflector j below the diagonal with weight tau[j].
inline void factor_qr(View a, VectorView tau);

/// All eigenvectors of a symmetric tridiagonal matrix, by ascending eigenvalue.
inline void all_tridiagonal_vectors(Vector diagonal, Vector subdiagonal, View out);

namespace detail {

/// Up to this many multiplications, plain loops beat the cost of a BLAS call and of its lock.
inline constexpr Index kTiny = 160;

/// Larger triangles are split, which leaves most of their work to the faster general product.
inline constexpr Index kLeaf = lapack::kIsPresent ? 128 : 24;

/// Larger symmetric matrices are split too. OpenBLAS's threaded dsyrk, which its dpotrf calls,
/// crashes from about 16,000 rows on AVX-512.
inline constexpr Index kLargestSymmetric = 4096;

/// Where to split a triangle.
inline Index half_of(Index size) { return round_up(size / 2, 16); }

/// op(a) as a pointer and two steps.
template <class Scalar>
struct Steps {
  Scalar* data;
  Index down;
  Index across;

  template <class AnyView>
  Steps(AnyView& a, Op op)
      : data(a.data()),
        down(op == Op::plain ? 1 : a.outerStride()),
        across(op == Op::plain ? a.outerStride() : 1) {}
  Scalar& operator()(Index i, Index j) const { return data[i * down + j * across]; }
};

inline Op flipped(Op op) { return op == Op::plain ? Op::transposed : Op::plain; }

inline void multiply_tiny(Steps<const double> a, Steps<const double> b, Index depth, View& out,
                          double scale, double keep, bool lower_only) {
  for (Index j = 0; j < out.cols(); ++j) {
    for (Index i = lower_only ? j : 0; i < out.rows(); ++i) {
      double total = 0;
      for (Index k = 0; k < depth; ++k) total += a(i, k) * b(k, j);
      out(i, j) = keep == 0 ? scale * total : scale * total + keep * out(i, j);
    }
  }
}

// On the right, it is the transposed system on the left.
inline void solve_tiny(Side side, const ConstView& lower, Op op, View& b) {
  const Index n = lower.rows();
  const bool left = side == Side::left;
  const Op used = left ? op : flipped(op);
  const Steps<const double> a(lower, used);
  const Steps<double> x(b, left ? Op::plain : Op::transposed);
  for (Index step = 0; step < n; ++step) {
    const Index i = used == Op::plain ? step : n - 1 - step;
    const Index first = used == Op::plain ? 0 : i + 1;
    for (Index j = 0; j < (left ? b.cols() : b.rows()); ++j) {
      double rest = x(i, j);
      for (Index k = first; k < first + step; ++k) rest -= a(i, k) * x(k, j);
      x(i, j) = rest / a(i, i);
    }
  }
}

/// Rows [start, start + count) of op(a), still to be taken with op.
inline auto rows_of(const ConstView& a, Op op, Index start, Index count) {
  return op == Op::plain ? a.block(start, 0, count, a.cols()) : a.block(0, start, a.rows(), count);
}

}  // namespace detail

// The same operations at any size. Call these.

inline void multiply(const ConstView& a, Op op_a, const ConstView& b, Op op_b, View out,
                     double scale = 1, double keep = 0) {
  const Index depth = op_a == Op::plain ? a.cols() : a.rows();
  if (out.size() * depth > detail::kTiny) {
    multiply_large(a, op_a, b, op_b, out, scale, keep);
  } else {
    detail::multiply_tiny({a, op_a}, {b, op_b}, depth, out, scale, keep, false);
  }
}

inline void gram(const ConstView& a, Op op, View out, double scale = 1, double keep = 0);

/// The `count` rows from `first` of that lower triangle.
inline void gram_rows(const ConstView& a, Op op, Index first, Index count, View out, double scale,
                      double keep) {
  if (count == 0) return;
  const auto rows = detail::rows_of(a, op, first, count);
  if (first > 0) {
    multiply(rows, op, detail::rows_of(a, op, 0, first), detail::flipped(op),
             out.block(first, 0, count, first), scale, keep);
  }
  gram(rows, op, out.block(first, first, count, count), scale, keep);
}

inline void gram(const ConstView& a, Op op, View out, double scale, double keep) {
  const Index depth = op == Op::plain ? a.cols() : a.rows();
  if (out.rows() > detail::kLargestSymmetric) {
    const Index half = detail::half_of(out.rows());
    gram_rows(a, op, 0, half, out, scale, keep);
    check_interrupt();
    gram_rows(a, op, half, out.rows() - half, out, scale, keep);
  } else if (out.size() * depth > 6 * detail::kTiny) {
    gram_large(a, op, out, scale, keep);
  } else {
    detail::multiply_tiny({a, op}, {a, detail::flipped(op)}, depth, out, scale, keep, true);
  }
}

inline void solve_triangular(Side side, const ConstView& lower, Op op, View b) {
  if (b.size() == 0) return;
  if (b.size() * lower.rows() <= 2 * detail::kTiny) {
    detail::solve_tiny(side, lower, op, b);
    return;
  }
  if (lower.rows() <= detail::kLeaf) {
    solve_triangular_leaf(side, lower, op, b);
    return;
  }
  const bool left = side == Side::left;
  const Index half = detail::half_of(lower.rows());
  const Index rest = lower.rows() - half;
  const auto solve_part = [&](Index start, Index size) {
    View part = left ? View(b.middleRows(start, size)) : View(b.middleCols(start, size));
    solve_triangular(side, lower.block(start, start, size, size), op, part);
    return part;
  };
  const bool top_first = left == (op == Op::plain);
  const View solved = top_first ? solve_part(0, half) : solve_part(half, rest);
  const Index start = top_first ? half : 0;
  const Index size = top_first ? rest : half;
  const auto coupling = lower.bottomLeftCorner(rest, half);
  if (left) {
    multiply_large(coupling, op, solved, Op::plain, b.middleRows(start, size), -1, 1);
  } else {
    multiply_large(solved, Op::plain, coupling, op, b.middleCols(start, size), -1, 1);
  }
  check_interrupt();
  solve_part(start, size);
}

[[nodiscard]] inline bool cholesky(View a) {
  const Index n = a.rows();
  if (n > detail::kLargestSymmetric) {
    const Index half = detail::half_of(n);
    if (!cholesky(a.topLeftCorner(half, half))) return false;
    auto coupling = a.bottomLeftCorner(n - half, half);
    solve_triangular(Side::right, a.topLeftCorner(half, half), Op::transposed, coupling);
    gram(coupling, Op::plain, a.bottomRightCorner(n - half, n - half), -1, 1);
    return cholesky(a.bottomRightCorner(n - half, n - half));
  }
  if (n * n * n > 6 * detail::kTiny) return cholesky_large(a);
  for (Index j = 0; j < n; ++j) {
    for (Index i = j; i < n; ++i) {
      double rest = a(i, j);
      for (Index k = 0; k < j; ++k) rest -= a(i, k) * a(j, k);
      if (i == j && !(rest > 0)) return false;
      a(i, j) = i == j ? std::sqrt(rest) : rest / a(j, j);
    }
  }
  return true;
}

/// Copies the lower triangle onto the upper.
inline void mirror_lower(View a) {
  constexpr Index kTile = 16;
  for (Index first = 0; first < a.cols(); first += kTile) {
    for (Index i = first + 1; i < a.rows(); ++i) {
      for (Index j = first; j < std::min(i, first + kTile); ++j) a(j, i) = a(i, j);
    }
  }
}

}  // namespace gaussib::linalg

#ifdef GAUSSIB_HAS_LAPACK
#include "linalg/backend_lapack.hpp"
#else
#include "linalg/backend_eigen.hpp"
#endif
