#include "runtime/matrix.hpp"

namespace gaussib {

StridedMap as_doubles(const StackView& view, Matrix& storage) {
  if (!view.is_float) {
    return {static_cast<const double*>(view.data),
            view.rows,
            view.cols,
            {view.col_stride, view.row_stride}};
  }
  storage = copy_of({view.data, true, view.cols, view.rows, view.col_stride, view.row_stride});
  return strided(storage.transpose());
}

Matrix copy_of(const detail::MatrixView& view) {
  return Matrix::NullaryExpr(view.rows, view.cols, view);
}

}  // namespace gaussib
