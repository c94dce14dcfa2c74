// Products and factors as values, for formulas on matrices of modest size.
#pragma once

#include <algorithm>

#include "linalg/backend.hpp"

namespace gaussib::linalg {

/// op(a) op(b)
Matrix product(const ConstView& a, Op op_a, const ConstView& b, Op op_b);

/// a b
Matrix times(const ConstView& a, const ConstView& b);

/// aᵀ b
Matrix inner_products(const ConstView& a, const ConstView& b);

/// a bᵀ
Matrix outer_products(const ConstView& a, const ConstView& b);

/// The R of a = Q R: a matrix with the same inner products of its columns, and no more rows than
/// columns.
Matrix qr_triangle(Matrix a);

}  // namespace gaussib::linalg
