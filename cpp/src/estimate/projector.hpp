// The moments of many blocks along one fold's modes.
#pragma once

#include "estimate/mode_pairs.hpp"

namespace gaussib::estimator {

/// Projects onto p = vᵀ X and q = wᵀ Y. The modes are few, so each block's products are read once,
/// where they lie. A result is valid until the next call.
class Projector {
 public:
  /// `sum_of_pairs` is Σ ρ w vᵀ over every mode, or empty, and must outlive this.
  Projector(const ModePairs& pairs, const Matrix& sum_of_pairs);

  struct Moments {
    Vector pp;
    Vector qq;
    Vector pq;
    double all = 0;  // Σ ρ pq over every mode
  };

  /// Only the lower triangles of `x` and `y` are read, and parts of the upper ones are overwritten.
  const Moments& second_moments(View x, View y, const ConstView& yx);

  /// Of two points (X, Y), which are the columns.
  struct Means {
    Eigen::MatrixX2d p;
    Eigen::MatrixX2d q;
    Eigen::Vector2d all;
  };
  const Means& means(const ConstView& x, const ConstView& y);

 private:
  void add_product(const ConstView& a, const Matrix& rows, Index first_in, Index first_out,
                   double scale);
  void quadratic_forms(View cov, const Matrix& rows, Vector& out);
  void sum_products(const Matrix& rows, Vector& out) const;

  Index count_;
  Matrix v_;  // a mode per row, padded to whole SIMD vectors
  Matrix w_;
  const Matrix& sum_of_pairs_;
  Matrix work_;
  Moments moments_;
  Means means_;
};

}  // namespace gaussib::estimator
