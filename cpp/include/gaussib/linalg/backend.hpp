// Large dense operations: one interface, served by LAPACK or by Eigen.
// Symmetric and triangular matrices are read and written in their lower triangle only.
#pragma once

#include <cstdint>

#include "gaussib/linalg/lapack.hpp"
#include "gaussib/support/matrix.hpp"

namespace gaussib::linalg {

enum class Op : std::uint8_t { plain, transposed };
enum class Side : std::uint8_t { left, right };

/// out = scale op(a) op(b) + keep out. With keep = 0, `out` need not be initialised.
inline void multiply_large(const ConstView& a, Op op_a, const ConstView& b, Op op_b, View out,
                           double scale, double keep);

/// out = s b, for symmetric s.
inline void multiply_symmetric(const ConstView& s, const ConstView& b, View out);

/// out = scale op(a) op(a)ᵀ + keep out.
inline void gram(const ConstView& a, Op op, View out, double scale = 1, double keep = 0);

/// out -= a bᵀ + b aᵀ.
inline void subtract_symmetrised(const ConstView& a, const ConstView& b, View out);

/// b = op(lower)⁻¹ b on the left, or b op(lower)⁻¹ on the right.
inline void solve_triangular(Side side, const ConstView& lower, Op op, View b);

/// b = op(lower) b.
inline void multiply_triangular(const ConstView& lower, Op op, View b);

/// Overwrites a with its Cholesky factor. False if a is not positive definite.
[[nodiscard]] inline bool cholesky(View a);

/// Householder QR: R in the upper triangle, reflector j below the diagonal with weight tau[j].
inline void factor_qr(View a, VectorView tau);

/// All eigenvectors of a symmetric tridiagonal matrix, by ascending eigenvalue.
inline void all_tridiagonal_vectors(Vector diagonal, Vector subdiagonal, View out);

namespace detail {

template <class Left, class Right>
void multiply_tiny(const Left& a, const Right& b, View& out, double scale, double keep) {
  for (Index j = 0; j < out.cols(); ++j) {
    for (Index i = 0; i < out.rows(); ++i) {
      double total = 0;
      for (Index k = 0; k < a.cols(); ++k) total += a(i, k) * b(k, j);
      out(i, j) = keep == 0 ? scale * total : scale * total + keep * out(i, j);
    }
  }
}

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

/// out = scale op(a) op(b) + keep out, at any size. Tiny products skip the cost of a BLAS call.
inline void multiply(const ConstView& a, Op op_a, const ConstView& b, Op op_b, View out,
                     double scale = 1, double keep = 0) {
  constexpr Index kTiny = 128;
  if (out.size() * (op_a == Op::plain ? a.cols() : a.rows()) > kTiny) {
    multiply_large(a, op_a, b, op_b, out, scale, keep);
    return;
  }
  detail::with_op(a, op_a, [&](const auto& left) {
    detail::with_op(
        b, op_b, [&](const auto& right) { detail::multiply_tiny(left, right, out, scale, keep); });
  });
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
#include "gaussib/linalg/backend_lapack.hpp"
#else
#include "gaussib/linalg/backend_eigen.hpp"
#endif
