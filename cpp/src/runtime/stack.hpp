// Arrays of matrices: a caller's, in any layout, and our own compact copy.
#pragma once

#include <algorithm>
#include <utility>

#include "runtime/memory.hpp"
#include "runtime/parallel.hpp"
#include "runtime/shape.hpp"

namespace gaussib {

/// Column-major matrices that broadcast to a batch. A repeated matrix is held once.
class Stack {
 public:
  Stack() = default;

  /// Makes room for the matrices of `view`; `fill` copies them.
  Stack(const StackView& view, const Shape& batch);

  static Stack copy_of(const StackView& view, const Shape& batch, int threads);

  /// Copies the distinct matrices [begin, end).
  void fill(const StackView& view, Index begin, Index end);

  void fill_all(const StackView& view, int threads);

  ConstMatrixMap operator[](Index problem) const { return {data(problem), rows_, cols_}; }
  const double* data(Index problem) const { return values_.data() + offsets_(problem); }
  double* data(Index problem) { return values_.data() + offsets_(problem); }
  ConstMatrixMap distinct(Index i) const;
  StackView view() const { return StackView::packed(values_.data(), rows_, cols_, shape_); }
  Index count() const { return count_; }

 private:
  template <class Scalar>
  void fill_from(const Scalar* data, const StackView& view, Index begin, Index end) {
    const Offsets offsets(shape_, shape_, view.strides);
    const Index size = rows_ * cols_;
    double* out = values_.data() + begin * size;
    const bool packed = (rows_ == 1 || view.row_stride == 1) &&
                        (cols_ == 1 || view.col_stride == rows_) && offsets.has_step(size);
    if (packed) {
      std::copy(data + begin * size, data + end * size, out);
      return;
    }
    for (Index item = begin; item < end; ++item) {
      const Scalar* matrix = data + offsets(item);
      for (Index j = 0; j < cols_; ++j) {
        for (Index i = 0; i < rows_; ++i) {
          *out++ = matrix[i * view.row_stride + j * view.col_stride];
        }
      }
    }
  }

  Index rows_ = 0;
  Index cols_ = 0;
  Shape shape_;
  Index count_ = 0;
  Offsets offsets_;
  Buffer<> values_;
};

}  // namespace gaussib
