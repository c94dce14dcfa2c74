#include "dense/whitened.hpp"

namespace gaussib {

Tolerance Covariances::tolerance() const {
  return {std::max(x.rows(), y.rows()), std::max(precision, apparent_precision({&xy, &x, &y}))};
}

void require_matching_sizes(Index x_rows, Index x_cols, Index y_rows, Index y_cols, Index xy_rows,
                            Index xy_cols) {
  if (x_rows != x_cols || x_rows == 0) {
    refuse("cov_x must be square and not empty; found ", x_rows, " x ", x_cols);
  }
  if (y_rows != y_cols || y_rows == 0) {
    refuse("cov_y must be square and not empty; found ", y_rows, " x ", y_cols);
  }
  if (xy_rows != x_rows || xy_cols != y_rows) {
    const bool swapped = xy_rows == y_rows && xy_cols == x_rows;
    refuse("cov_xy = E[x y'] must be ", x_rows, " x ", y_rows, "; found ", xy_rows, " x ", xy_cols,
           swapped ? ", so pass its transpose" : "");
  }
}

}  // namespace gaussib
