#include "linalg/read_covariance.hpp"

namespace gaussib::linalg {

void require_finite(const StridedMap& a, const char* name) {
  for (Index i = 0; i < a.rows(); ++i) {
    for (Index j = 0; j < a.cols(); ++j) {
      if (std::isfinite(a(i, j))) continue;
      refuse(name, " must be finite; found ", a(i, j), " at [", i, ", ", j, "]");
    }
  }
}

namespace {

/// Names the pair of entries that differ most, in units of correlation.
[[noreturn]] void refuse_asymmetry(const StridedMap& cov, const char* name,
                                   const ConstVectorView& deviations) {
  require_finite(cov, name);
  Index i = 0;
  Index j = 0;
  const auto asymmetry = [&](Index row, Index col) {
    const double difference = std::abs(cov(row, col) - cov(col, row));
    return row > col && difference > 0 ? difference / deviations[row] / deviations[col] : 0;
  };
  Matrix::NullaryExpr(cov.rows(), cov.rows(), asymmetry).maxCoeff(&i, &j);
  refuse(name, " must be symmetric; found ", cov(j, i), " at [", j, ", ", i, "] and ", cov(i, j),
         " at [", i, ", ", j, "]");
}

}  // namespace

void read_covariance(const StridedMap& cov, const char* name, double tolerance,
                     VectorView deviations, View lower, int threads) {
  constexpr Index kStrip = 32;
  const Index n = cov.rows();
  for (Index i = 0; i < n; ++i) {
    if (cov(i, i) < 0) {
      refuse(name, " is not positive semidefinite: variable ", i, " has variance ", cov(i, i));
    }
    deviations[i] = std::sqrt(cov(i, i));
  }
  const Symmetrising job{cov.data(),        cov.rowStride(), cov.colStride(), n,
                         deviations.data(), tolerance,       lower.data(),    lower.outerStride()};
  const Index chunk = round_up(chunk_size(static_cast<double>(n) / 2), kStrip);
  parallel_for(n, chunk, threads, [&](Index begin, Index end) {
    for (Index first = begin; first < end; first += kStrip) {
      if (GAUSSIB_DISPATCH(symmetrise_columns)(job, first, std::min(end, first + kStrip))) continue;
      refuse_asymmetry(cov, name, deviations);
    }
  });
}

}  // namespace gaussib::linalg
