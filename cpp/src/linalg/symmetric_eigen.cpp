#include "linalg/symmetric_eigen.hpp"

namespace gaussib::linalg {

SymmetricEigen::SymmetricEigen(Index n, const WriteLower& write, int threads, Reduction method)
    : reduced_(n, write, method, threads), values_(n), threads_(threads) {
  scale_to_unit_norm();
  Vector squares = Vector::Zero(n);
  squares.tail(n - 1) = subdiagonal_.array().square().max(kEpsilon * kEpsilon / 64);
  const Index chunk = n < 320 ? n : 64;
  parallel_for(n, chunk, threads, [&](Index begin, Index end) {
    GAUSSIB_DISPATCH(bisect_eigenvalues)(diagonal_.data(), squares.data(), n, begin, end,
                                         values_.data());
  });
  // Rounding may swap values that are equal to working precision.
  std::sort(values_.begin(), values_.end(), std::greater<>());
}

SymmetricEigen::SymmetricEigen(Index n, const WriteLower& write, int threads)
    : SymmetricEigen(n, write, threads, best_reduction(n)) {}

void SymmetricEigen::leading_vectors(View out) const {
  const Index n = values_.size();
  if (!iterate_inversely(out)) {
    if (out.cols() == n) {
      all_tridiagonal_vectors(-diagonal_, -subdiagonal_, out);
    } else {
      Matrix all(n, n);
      all_tridiagonal_vectors(-diagonal_, -subdiagonal_, all);
      out = all.leftCols(out.cols());
    }
  }
  const ThreadLimit limit(threads_);
  by_columns(out, 2 * n * n, [&](const View& part) { reduced_.transform_back(part, threads_); });
}

void SymmetricEigen::scale_to_unit_norm() {
  const Index n = values_.size();
  Vector reach = reduced_.diagonal().cwiseAbs();
  reach.head(n - 1) += reduced_.subdiagonal().cwiseAbs();
  reach.tail(n - 1) += reduced_.subdiagonal().cwiseAbs();
  int exponent = 0;
  std::frexp(reach.maxCoeff(), &exponent);
  scale_ = std::ldexp(1.0, exponent);
  diagonal_ = reduced_.diagonal() / scale_;
  subdiagonal_ = reduced_.subdiagonal() / scale_;
  if (reach.maxCoeff() == 0) scale_ = 0;
}

bool SymmetricEigen::iterate_inversely(View& out) const {
  constexpr double kClose = 1e-3;
  constexpr double kTied = 1e-11;
  const Index n = values_.size();
  const Index count = out.cols();
  std::vector<Index> first_close;
  first_close.reserve(static_cast<std::size_t>(count));
  Index pairs = 0;
  for (Index j = 0, first = 0; j < count; ++j) {
    if (j + 1 < n && !(values_[j] - values_[j + 1] > kTied)) return false;
    while (values_[first] - values_[j] > kClose) ++first;
    first_close.push_back(first);
    pairs += j - first;
  }
  if (pairs > n * n / 16 + 64) return false;

  Vector start(n);
  fill_with_noise(start);
  Buffer<> work(6 * n * simd::kMaxWidth);
  GAUSSIB_DISPATCH(inverse_iteration)(diagonal_.data(), subdiagonal_.data(), n, values_.data(),
                                      count, start.data(), out.data(), out.outerStride(),
                                      work.data());
  for (Index j = 0; j < count; ++j) {
    const Index first = first_close[static_cast<std::size_t>(j)];
    if (first < j) {
      GAUSSIB_DISPATCH(orthogonalise_column)(out.data(), out.outerStride(), n, first, j);
    }
  }
  return true;
}

}  // namespace gaussib::linalg
