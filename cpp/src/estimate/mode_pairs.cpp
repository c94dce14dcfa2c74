#include "estimate/mode_pairs.hpp"

namespace gaussib {

bool factor_with_ridge(View cov, const Vector& variances, double precision) {
  for (Index i = 0; i < cov.rows(); ++i) {
    cov(i, i) += variances[i] > 0 ? 1e3 * precision * variances[i] : 1;
  }
  return linalg::cholesky(cov);
}

void orthonormalise(View vectors, const ConstView& cov, double precision) {
  Matrix factor = linalg::inner_products(vectors, linalg::times(cov, vectors));
  if (!factor_with_ridge(factor, factor.diagonal(), precision)) {
    refuse("the modes are too nearly dependent to separate; use less shrinkage");
  }
  linalg::solve_triangular(linalg::Side::right, factor, linalg::Op::transposed, vectors);
}

ModePairs PairedSource::pairs(Index count) const {
  ModePairs out{Matrix::Zero(x().size(), count), Matrix::Zero(y().size(), count)};
  count = std::min(count, sizes().modes);
  if (count == 0) return out;
  auto v = out.x.leftCols(count);
  auto w = out.y.leftCols(count);
  vectors(0, v);
  Scratch white(v.rows(), count);
  Scratch image(y().rank(), count);
  x().to_white(v, white);
  times_cross(white.topRows(x().rank()), image);
  for (Index i = 0; i < count; ++i) w.col(i).head(y().rank()) = image.col(i).normalized();
  y().to_filters(w);

  // to_filters() chose signs of its own.
  Scratch oriented(w.rows(), count);
  y().to_white(w, oriented);
  for (Index i = 0; i < count; ++i) {
    if (oriented.col(i).head(y().rank()).dot(image.col(i)) < 0) w.col(i) *= -1;
  }
  return out;
}

void PairedSource::to_sum_of_pairs(Matrix& white_cross) const {
  Matrix& sum = white_cross;
  linalg::solve_triangular(Side::left, y().triangle(), Op::transposed, sum);
  linalg::solve_triangular(Side::right, x().triangle(), Op::plain, sum);
  sum.conservativeResizeLike(Matrix::Zero(y().size(), x().size()));
  y().restore_order(sum);
  if (!x().is_in_order()) {
    sum.transposeInPlace();
    x().restore_order(sum);
    sum.transposeInPlace();
  }
}

}  // namespace gaussib
