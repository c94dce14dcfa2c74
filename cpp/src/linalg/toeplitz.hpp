// Block-Toeplitz matrices, held as one block per diagonal.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/backend.hpp"
#include "linalg/fourier.hpp"
#include "runtime/memory.hpp"

namespace gaussib::linalg {

/// `down` x `across` blocks. Block (i, j) is diagonal(i - j).
class BlockToeplitz {
 public:
  /// All zeros.
  BlockToeplitz(Index down, Index across, Index height, Index width);

  Index down() const { return down_; }
  Index across() const { return across_; }
  Index height() const { return blocks_.rows(); }
  Index width() const { return width_; }
  Index rows() const { return down_ * height(); }
  Index cols() const { return across_ * width_; }

  auto diagonal(Index k) { return blocks_.middleCols((down_ - 1 - k) * width_, width_); }
  auto diagonal(Index k) const { return blocks_.middleCols((down_ - 1 - k) * width_, width_); }
  auto block_row(Index i) const { return blocks_.middleCols((down_ - 1 - i) * width_, cols()); }

  /// The diagonals side by side, from the lowest.
  Matrix& blocks() { return blocks_; }

  Matrix first_block_column() const;

  void write(View out) const;

  /// out = this b
  void times(const ConstView& b, View out) const;

 private:
  Index down_;
  Index across_;
  Index width_;
  Matrix blocks_;
};

/// Products with a block-Toeplitz matrix or its transpose by FFT. One thread may use it at a time.
class FastToeplitz {
 public:
  explicit FastToeplitz(const BlockToeplitz& a);

  /// out = op(a) b. `work` grows to what is needed, and may be shared among products.
  void times(Op op, const ConstView& b, View out, Buffer<>& work) const;

 private:
  Fourier fourier_;
  Index height_;
  Index width_;
  Eigen::MatrixXcd gains_;
};

/// a b = high + low, with a thousandth of the usual rounding error. Both factors are split into
/// integers of 11 bits and a rest, and the integers' product is exact.
class SplitProduct {
 public:
  SplitProduct(BlockToeplitz a, Matrix b);

  Matrix sum() const { return high_ + low_; }
  Matrix less(const SplitProduct& other) const;

 private:
  // Divides each row by a power of two, which it returns, to leave it below 2¹¹.
  static Vector to_steps(View rows);

  Matrix high_;
  Matrix low_;
};

/// Reverses the order of the blocks of `height` rows.
void reverse_blocks(View a, Index height);

/// Reverses the order of the blocks of `width` columns.
void reverse_column_blocks(View a, Index width);

}  // namespace gaussib::linalg
