// The dense solver, with each mode's direction in Y as well as in X.
#pragma once

#include "gaussib/sources/dense.hpp"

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
};

}  // namespace gaussib
