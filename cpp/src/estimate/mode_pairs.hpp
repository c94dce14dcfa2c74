// Each mode's direction in Y as well as in X.
#pragma once

#include "dense/dense.hpp"
#include "linalg/products.hpp"

namespace gaussib {

/// Columns v and w of unit variance, with vᵀ Σxy w = ρ. Modes past the ranks are zero.
struct ModePairs {
  Matrix x;
  Matrix y;
};

/// aᵢᵀ cov bᵢ for each column i.
inline Vector paired_forms(const ConstView& a, const ConstView& cov, const ConstView& b) {
  Scratch product(a.rows(), a.cols());
  linalg::multiply(cov, linalg::Op::plain, b, linalg::Op::plain, product);
  return a.cwiseProduct(product).colwise().sum();
}

/// Cholesky, in place, of a covariance that may be singular: each of `variances` lends a ridge.
inline bool factor_with_ridge(View cov, const Vector& variances, double precision) {
  for (Index i = 0; i < cov.rows(); ++i) {
    cov(i, i) += variances[i] > 0 ? 1e3 * precision * variances[i] : 1;
  }
  return linalg::cholesky(cov);
}

/// Makes the columns orthonormal under `cov`, each in turn against those before it.
inline void orthonormalise(View vectors, const ConstView& cov, double precision) {
  Matrix factor = linalg::inner_products(vectors, linalg::times(cov, vectors));
  if (!factor_with_ridge(factor, factor.diagonal(), precision)) {
    refuse("the modes are too nearly dependent to separate; use less shrinkage");
  }
  linalg::solve_triangular(linalg::Side::right, factor, linalg::Op::transposed, vectors);
}

/// Of any solved problem, at the cost of factoring Σy again: w = Σy⁻¹ Σyx v / ρ.
inline ModePairs pairs_of(const Source& source, Index problem, Index count) {
  const Sizes sizes = source.sizes();
  ModePairs out{Matrix(sizes.x, count), Matrix(sizes.y, count)};
  source.vectors(problem, out.x);
  source.times_cov_yx(problem, out.x, out.y);
  Scratch factor(sizes.y, sizes.y);
  source.cov_y(problem, factor);
  if (!factor_with_ridge(factor, factor.diagonal(), source.precision())) {
    refuse("the variables of Y are too nearly dependent to separate");
  }
  linalg::solve_triangular(linalg::Side::left, factor, linalg::Op::plain, out.y);
  for (Index i = 0; i < count; ++i) out.y.col(i).normalize();
  linalg::solve_triangular(linalg::Side::left, factor, linalg::Op::transposed, out.y);
  return out;
}

/// The dense solver, whose own factor of Σy gives the pairs.
class PairedSource : public DenseSource {
 public:
  using DenseSource::DenseSource;

  ModePairs pairs(Index count) const {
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

  /// Takes what X explains off the lower triangle of Σy, which leaves Σy|x.
  void condition_on_x(View cov_y) const {
    Scratch explained(y().size(), x().rank());
    explained = ordered_cross().leftCols(x().rank());
    linalg::solve_triangular(Side::right, x().triangle(), Op::transposed, explained);
    y().restore_order(explained);
    linalg::gram(explained, linalg::Op::plain, cov_y, -1, 1);
  }
};

}  // namespace gaussib
