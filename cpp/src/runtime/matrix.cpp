#include "runtime/matrix.hpp"

#include "runtime/errors.hpp"

namespace gaussib {

void detail::needs_the_same_standard_library(const std::vector<std::string>* /*unused*/) {}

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

ConstVectorMap as_vector(const detail::MatrixView& view, const char* name, Vector& storage) {
  require_vector(view, view.size(), name);
  if (!view.is_float && (view.cols == 1 ? view.row_stride : view.col_stride) == 1) {
    return {static_cast<const double*>(view.data), view.size()};
  }
  storage.resize(view.size());
  for (Index i = 0; i < view.size(); ++i) storage[i] = view[i];
  return {storage.data(), storage.size()};
}

void require_vector(const detail::MatrixView& view, Index size, const char* name) {
  if (view.rows > 1 && view.cols > 1) {
    refuse(name, " must be one row or one column; found ", view.rows, " x ", view.cols);
  }
  if (view.size() != size) refuse(name, " must have ", size, " entries; found ", view.size());
}

Matrix copy_of(const detail::MatrixView& view) {
  return Matrix::NullaryExpr(view.rows, view.cols, view);
}

}  // namespace gaussib
