// Arrays of matrices: a caller's, in any layout, and our own compact copy.
#pragma once

#include <algorithm>
#include <utility>

#include "runtime/memory.hpp"
#include "runtime/parallel.hpp"
#include "runtime/shape.hpp"

namespace gaussib {

/// A caller's matrices of doubles or floats. Strides count elements.
struct StackView {
  const void* data = nullptr;
  bool is_float = false;
  Index rows = 0;
  Index cols = 0;
  Index row_stride = 0;
  Index col_stride = 0;
  Shape shape;  // the batch axes
  Shape strides;

  /// Column-major matrices, one after another.
  static StackView packed(const double* data, Index rows, Index cols, const Shape& shape) {
    return {data, false, rows, cols, 1, rows, shape, packed_strides(shape, rows * cols)};
  }

  /// One Eigen matrix of doubles.
  template <class Dense>
  static StackView of(const Dense& a) {
    return {a.data(), false, a.rows(), a.cols(), a.rowStride(), a.colStride(), {}, {}};
  }

  /// The first matrix, copied into `storage` only if it holds floats.
  StridedMap as_doubles(Matrix& storage) const {
    if (!is_float) return {static_cast<const double*>(data), rows, cols, {col_stride, row_stride}};
    const auto* floats = static_cast<const float*>(data);
    storage = Matrix::NullaryExpr(cols, rows, [&](Index j, Index i) {
      return double{floats[i * row_stride + j * col_stride]};
    });
    return strided(storage.transpose());
  }

  StackView transposed() const {
    return {data, is_float, cols, rows, col_stride, row_stride, shape, strides};
  }

  /// The batch shape with 1 along each axis that only repeats.
  Shape distinct_shape() const {
    Shape distinct = shape;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (strides[axis] == 0 && shape[axis] > 1) distinct[axis] = 1;
    }
    return distinct;
  }
};

/// Column-major matrices that broadcast to a batch. A repeated matrix is held once.
class Stack {
 public:
  Stack() = default;

  /// Makes room for the matrices of `view`; `fill` copies them.
  Stack(const StackView& view, const Shape& batch)
      : rows_(view.rows),
        cols_(view.cols),
        shape_(view.distinct_shape()),
        count_(count_of(shape_)),
        offsets_(batch, shape_, packed_strides(shape_, rows_ * cols_)),
        values_(count_ * rows_ * cols_) {
    if (!shape_.empty() && broadcast(batch, shape_, "the arguments") != batch) {
      refuse("an argument of batch shape ", to_text(shape_), " does not fit ", to_text(batch));
    }
  }

  static Stack copy_of(const StackView& view, const Shape& batch, int threads) {
    Stack stack(view, batch);
    stack.fill_all(view, threads);
    return stack;
  }

  /// Copies the distinct matrices [begin, end).
  void fill(const StackView& view, Index begin, Index end) {
    if (view.is_float) {
      fill_from(static_cast<const float*>(view.data), view, begin, end);
    } else {
      fill_from(static_cast<const double*>(view.data), view, begin, end);
    }
  }

  void fill_all(const StackView& view, int threads) {
    parallel_for(count_, chunk_size(static_cast<double>(rows_ * cols_)), threads,
                 [&](Index begin, Index end) { fill(view, begin, end); });
  }

  ConstMatrixMap operator[](Index problem) const { return {data(problem), rows_, cols_}; }
  const double* data(Index problem) const { return values_.data() + offsets_(problem); }
  double* data(Index problem) { return values_.data() + offsets_(problem); }
  ConstMatrixMap distinct(Index i) const {
    return {values_.data() + i * rows_ * cols_, rows_, cols_};
  }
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
