// Dense operations at any size. Tiny ones are plain loops; large ones are shared out among the
// available threads, and go to the BLAS and LAPACK if there are any, or else to Eigen.
// Symmetric and triangular matrices are read and written in their lower triangle only.
#pragma once

#include <cstdint>
#include <functional>

#include "runtime/errors.hpp"
#include "runtime/matrix.hpp"
#include "runtime/parallel.hpp"

namespace gaussib::linalg {

enum class Op : std::uint8_t { plain, transposed };
enum class Side : std::uint8_t { left, right };

/// out = scale op(a) op(b) + keep out. With keep = 0, `out` need not be initialised.
void multiply(const ConstView& a, Op op_a, const ConstView& b, Op op_b, View out, double scale = 1,
              double keep = 0);

/// out = s b, for symmetric s.
void multiply_symmetric(const ConstView& s, const ConstView& b, View out);

/// out = scale op(a) op(a)ᵀ + keep out.
void gram(const ConstView& a, Op op, View out, double scale = 1, double keep = 0);

/// out -= a bᵀ + b aᵀ.
void subtract_symmetrised(const ConstView& a, const ConstView& b, View out);

/// b = op(lower)⁻¹ b on the left, or b op(lower)⁻¹ on the right.
void solve_triangular(Side side, const ConstView& lower, Op op, View b);

/// b = op(lower) b.
void multiply_triangular(const ConstView& lower, Op op, View b);

/// Overwrites a with its Cholesky factor. False if a is not positive definite.
[[nodiscard]] bool cholesky(View a);

/// Householder QR: R in the upper triangle, reflector j below the diagonal with weight tau[j].
void factor_qr(View a, VectorView tau);

/// All eigenvectors of a symmetric tridiagonal matrix, by ascending eigenvalue.
void all_tridiagonal_vectors(Vector diagonal, Vector subdiagonal, View out);

/// Copies the lower triangle onto the upper.
void mirror_lower(View a);

/// Calls work(part) on the columns of b, in a part for each thread that the work can keep busy.
/// A column takes about `multiplications`.
void by_columns(View b, Index multiplications, const std::function<void(View)>& work);

namespace detail {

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

}  // namespace detail

}  // namespace gaussib::linalg
