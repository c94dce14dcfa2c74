// Large products without a BLAS. Eigen's own use only the instructions that the program was
// compiled for, which by default leaves out AVX2 and AVX-512.
#pragma once

#include <algorithm>

#include "linalg/outer_products.hpp"
#include "runtime/memory.hpp"

namespace gaussib::linalg {

/// out += scale a b
inline void add_general_product(const StridedMap& a, const StridedMap& b, View out, double scale) {
  constexpr Index kRows =
      Index{24} * simd::kMaxWidth;  // A block of a stays in the second-level cache.
  constexpr Index kDepth = 192;
  const auto add = GAUSSIB_DISPATCH(add_outer_products<false>);
  const Index ragged = out.rows() % simd::kMaxWidth;
  const Index whole = out.rows() - ragged;
  Storage<> block(std::min(kRows, round_up(out.rows(), simd::kMaxWidth)),
                  std::min(kDepth, a.cols()));
  const auto add_rows = [&](Index top, Index rows, View target) {
    for (Index first = 0; first < a.cols(); first += kDepth) {
      const Index depth = std::min(kDepth, a.cols() - first);
      block.topLeftCorner(rows, depth) = a.block(top, first, rows, depth);
      add({{block.data(), rows, block.rows()},
           {b.data() + first * b.rowStride(), b.cols(), b.rowStride(), b.colStride()},
           depth,
           scale,
           target.data(),
           target.outerStride(),
           false});
    }
  };
  for (Index top = 0; top < whole; top += kRows) {
    const Index rows = std::min(kRows, whole - top);
    add_rows(top, rows, out.middleRows(top, rows));
  }
  if (ragged == 0) return;
  Matrix padded = Matrix::Zero(simd::kMaxWidth, out.cols());
  block.topRows(simd::kMaxWidth).setZero();
  add_rows(whole, ragged, padded);
  out.bottomRows(ragged) += padded.topRows(ragged);
}

}  // namespace gaussib::linalg
