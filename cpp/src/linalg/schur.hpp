// Cholesky factors, determinants and inverses of matrices made of Toeplitz blocks, in O(n²) time
// and O(n) memory. Such an M is known from M - Z M Zᵀ = G Gᵀ - H Hᵀ, where Z shifts down by one
// block and the generator [G H] is thin; each Schur complement has a generator of the same width.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "linalg/small.hpp"
#include "linalg/toeplitz.hpp"
#include "runtime/parallel.hpp"

namespace gaussib::linalg {

struct SchurStep {
  Index half;
  const double* weights;
  double sine;
  double cosine;
};

}  // namespace gaussib::linalg

#define GAUSSIB_KERNEL "linalg/schur.inl"
#include "runtime/each_target.hpp"

namespace gaussib::linalg {

/// The rows of a generator that belong to one Toeplitz part of the matrix.
class Generator {
 public:
  /// From the part's rows of G. H is the same but for `unmatched` zero rows on top. Z shifts by
  /// `shift` rows, up to `steps` times.
  Generator(const ConstView& positive, Index unmatched, Index shift, Index steps);

  /// [G H]
  Matrix matrix() const;

  /// Eliminates the variable of `row`, the first that is left, also from the first `later_rows` of
  /// a later part. Returns the Cholesky factor's diagonal entry, or 0 if there is none.
  double eliminate(Index row, Generator* later = nullptr, Index later_rows = 0);

  /// The Cholesky factor's column, from its diagonal down, just after eliminate(row).
  auto column(Index row) const { return track_.segment(start_ + shift_ + row, rows_ - row); }

 private:
  // The first column slides along a longer track, so shifting it moves no numbers.
  void turn(const SchurStep& step, Index begin, Index end);

  Index rows_;
  Index half_;
  Index shift_;
  Index stride_;
  Buffer<> rest_;
  Vector track_;
  Index start_;
  Vector weights_;
};

/// columns = columns L⁻ᵀ with corner = L Lᵀ. False if the corner is not positive definite.
[[nodiscard]] bool normalise_generator(Matrix corner, const View& columns);

/// Calls use(i, column) for each column of a symmetric matrix's Cholesky factor, from the diagonal
/// down and with either sign. False if the matrix is not positive definite.
template <class Use>
[[nodiscard]] bool stream_cholesky(const BlockToeplitz& a, const Use& use) {
  Matrix first = a.first_block_column();
  if (!normalise_generator(a.diagonal(0), first)) return false;
  Generator generator(first, a.height(), a.height(), a.rows());
  for (Index i = 0; i < a.rows(); ++i) {
    if (generator.eliminate(i) == 0) return false;
    use(i, generator.column(i));
  }
  return true;
}

/// The diagonal of the Cholesky factor of y - yx x⁻¹ yxᵀ, or nothing if that or x is not positive
/// definite.
std::optional<Vector> complement_pivots(const BlockToeplitz& x, const BlockToeplitz& y,
                                        const BlockToeplitz& yx);

/// The inverse of a symmetric block-Toeplitz matrix in Gohberg-Semencul form, K J Kᵀ: K is block
/// Toeplitz and lower triangular, and J is a diagonal of signs.
class ToeplitzInverse {
 public:
  /// Nothing if `a` is not positive definite. -a⁻¹ is the Schur complement in [[a, I], [I, 0]].
  static std::optional<ToeplitzInverse> of(const BlockToeplitz& a);

  /// The diagonal of the matrix's Cholesky factor.
  const Vector& pivots() const { return pivots_; }

  /// out = a⁻¹ b
  void solve(const ConstView& b, const View& out, Buffer<>& work) const;

 private:
  ToeplitzInverse(const BlockToeplitz& factor, Vector pivots);

  FastToeplitz factor_;
  Index height_;
  Vector pivots_;
};

}  // namespace gaussib::linalg
