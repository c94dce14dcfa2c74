// Sums of outer products of vectors that may overlap in memory, which no BLAS routine accepts.
#pragma once

#include "runtime/lanes.hpp"

namespace gaussib::linalg {

/// Vector t starts at data + t * step.
struct VectorSequence {
  const double* data;
  Index size;
  Index step;
  Index gap = 1;  // between the entries of one vector
};

/// out += scale Σ a[t] b[t]ᵀ over t < count. Each a[t], and each column of `out`, is used up to the
/// next multiple of simd::kMaxWidth.
struct OuterProducts {
  VectorSequence a;
  VectorSequence b;
  Index count;
  double scale;
  double* out;
  Index out_stride;
  bool lower;  // Entries above the diagonal may be skipped.
};

}  // namespace gaussib::linalg

#define GAUSSIB_KERNEL "linalg/outer_products.inl"
#include "runtime/each_target.hpp"
