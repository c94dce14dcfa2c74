// Squared singular values and left singular vectors of a matrix M, given as its transpose.
#pragma once

#include <algorithm>

#include "linalg/backend.hpp"
#include "linalg/small.hpp"
#include "linalg/symmetric_eigen.hpp"

namespace gaussib::linalg {

/// From the eigenproblem of M Mᵀ, with vectors on demand. A tall M = Q R is first reduced to R.
class LeftSingular {
 public:
  LeftSingular(const ConstView& transposed, int threads);

  /// The i-th largest.
  double square(Index i) const { return eigen_.value(i); }

  void leading_vectors(View out) const;

 private:
  Matrix qr_;
  Vector tau_;
  SymmetricEigen eigen_;
};

/// The same for a small M, all at once, and off the heap if its size is bounded.
template <int MaxRows, int MaxCols>
class SmallLeftSingular {
 public:
  SmallLeftSingular(const ConstView& transposed, int /*threads*/) {
    const Index rows = transposed.cols();
    const Index count = std::min(rows, transposed.rows());
    if (count == 0) return;
    Bounded<MaxRows, MaxCols> matrix = transposed.transpose();
    Bounded<MaxRows, kMaxCount> vectors(rows, count);
    BoundedVector<kMaxCount> squares(count);
    BoundedVector<kMaxWork> work(baseline::small_singular_work(count));
    baseline::small_left_singular<double>({matrix.data(), rows}, rows, matrix.cols(),
                                          squares.data(), {vectors.data(), rows}, work.data());
    squares_.setConstant(count, kNaN);
    vectors_.resize(rows, count);
    if (squares.hasNaN()) return;
    for (Index i = 0; i < count; ++i) {
      const auto place = static_cast<Index>(baseline::descending_place(squares.data(), count, i));
      squares_[place] = squares[i];
      vectors_.col(place) = vectors.col(i);
    }
  }

  double square(Index i) const { return squares_[i]; }
  void leading_vectors(View out) const {
    if (out.cols() > 0) out = vectors_.leftCols(out.cols());
  }

 private:
  static constexpr int kMaxCount = smaller_size(MaxRows, MaxCols);
  static constexpr int kMaxWork = kMaxCount == Eigen::Dynamic
                                      ? Eigen::Dynamic
                                      : static_cast<int>(baseline::small_singular_work(kMaxCount));
  BoundedVector<kMaxCount> squares_;
  Bounded<MaxRows, kMaxCount> vectors_;
};

}  // namespace gaussib::linalg
