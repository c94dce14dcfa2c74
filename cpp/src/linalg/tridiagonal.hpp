// Orthogonal reduction of a symmetric matrix to tridiagonal form, A = Q T Qᵀ.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "linalg/reflectors.hpp"
#include "linalg/small.hpp"

namespace gaussib::linalg {

inline constexpr Index kBandwidth = 64;

/// The matrix is padded with zeros to a multiple of kMaxWidth, and so is each vector.
struct FusedState {
  double* matrix;
  Index size;
  Index padded;
  double* v;  // The update a -= v wᵀ + w vᵀ is pending.
  double* w;
  double* u;  // the newest reflector
  double* y;  // a u
};

}  // namespace gaussib::linalg

#define GAUSSIB_KERNEL "linalg/tridiagonalise.inl"
#include "runtime/each_target.hpp"

#define GAUSSIB_KERNEL "linalg/band.inl"
#include "runtime/each_target.hpp"

namespace gaussib::linalg {

enum class Reduction : std::uint8_t {
  one_stage,  // one pass over the matrix per column, which is fastest while it fits in cache
  two_stage,  // to a band by matrix products, then to tridiagonal by bulge chasing
};

Reduction best_reduction(Index n);

/// Fills the lower triangle of a symmetric matrix.
using WriteLower = std::function<void(View)>;

class Tridiagonal {
 public:
  Tridiagonal() = default;

  /// `write(View)` fills the lower triangle of the n x n matrix A.
  Tridiagonal(Index n, const WriteLower& write, Reduction method, int threads);

  const Vector& diagonal() const { return diagonal_; }
  const Vector& subdiagonal() const { return subdiagonal_; }

  /// vectors = Q vectors.
  void transform_back(View vectors, int threads) const;

 private:
  Index size() const { return diagonal_.size(); }

  void reduce_in_one_stage();

  void reduce_to_band();

  // Sweep s clears column s, with one reflector per block of rows below it. Step b of sweep s + 1
  // needs only steps up to b + 1 of sweep s, so a group of sweeps moves down the band together and
  // stays in cache. For the same reason Q's steps can be stored block by block within a group.
  void chase_bulges();

  Vector diagonal_;
  Vector subdiagonal_;
  Index padded_ = 0;
  Storage<> matrix_;  // A, and then the reflectors of the first or only stage
  Vector tau_;
  std::vector<Reflection> chase_;  // the second stage, in the order that transform_back needs
  Buffer<> chase_vectors_;
};

}  // namespace gaussib::linalg
