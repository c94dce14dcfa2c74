// A large matrix times a few columns. The BLAS first repacks the matrix, which then costs as much
// as the product; here it is read once, where it lies.
#pragma once

#include <algorithm>

#include "linalg/backend.hpp"
#include "linalg/outer_products.hpp"
#include "runtime/parallel.hpp"

// Each block of columns is passed as its transpose, whose height is a multiple of simd::kMaxWidth.
namespace gaussib::linalg::thin {

/// out += scale op(a) in
void add_product(const ConstView& a, Op op, const ConstView& in, View out, double scale,
                 int threads);

/// b = op(lower)⁻¹ b
void solve(const ConstView& lower, Op op, View b, int threads);

}  // namespace gaussib::linalg::thin
