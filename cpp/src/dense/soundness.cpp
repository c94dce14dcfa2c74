#include "dense/soundness.hpp"

namespace gaussib::detail {

namespace {

/// Whether no entry is NaN, infinite, or above the product of the deviations of its row and column.
bool is_bounded(const ConstMatrixMap& cov, const double* rows, const double* cols) {
  for (Index j = 0; j < cov.cols(); ++j) {
    const double bound = 1.02 * cols[j];
    for (Index i = 0; i < cov.rows(); ++i) {
      if (!(std::abs(cov(i, j)) - bound * rows[i] <= 0)) return false;
    }
  }
  return true;
}

bool is_ordered(const Spectrum& modes, Index rank) {
  for (Index i = 0; i <= modes.count; ++i) {
    const Mode mode = modes[i];
    const double limit = i < rank ? modes[std::max<Index>(i - 1, 0)].correlation : 0;
    if (!(mode.correlation >= 0 && mode.correlation <= limit && mode.eigenvalue >= 0 &&
          std::abs(mode.squared_correlation() + mode.eigenvalue - 1) < 1e-6)) {
      return false;
    }
  }
  return true;
}

}  // namespace

}  // namespace gaussib::detail

namespace gaussib {

void require_sound(const StoredSource& source, Index problem, bool may_fail) {
  constexpr double kLargestWeight = 1e12;  // in standard deviations
  const Sizes sizes = source.sizes();
  const Ranks rank = source.ranks(problem);
  const Spectrum modes = source.spectrum(problem);
  if (rank.x < 0 || rank.x > sizes.x || rank.y < 0 || rank.y > sizes.y ||
      sizes.modes > std::min(sizes.x, sizes.y)) {
    refuse("the ranks and the number of modes do not fit the covariances");
  }
  if (may_fail && modes.failed()) return;
  if (!detail::is_ordered(modes, std::min(rank.x, rank.y)) ||
      (source.is_truncated() && !(source.information(problem) >= 0))) {
    refuse("the ranks, correlations and eigenvalues contradict each other");
  }
  Scratch deviations(sizes.x + sizes.y, 1);
  deviations << source.given_x(problem).diagonal().cwiseSqrt(),
      source.given_y(problem).diagonal().cwiseSqrt();
  const double* x = deviations.data();
  const double* y = x + sizes.x;
  const ConstMatrixMap vectors(source.modes_of(problem).vectors, sizes.x, sizes.modes);
  const auto weights = vectors.array().abs().colwise() * ConstVectorMap(x, sizes.x).array();
  if (!detail::is_bounded(source.given_x(problem), x, x) ||
      !detail::is_bounded(source.given_y(problem), y, y) ||
      !detail::is_bounded(source.given_yx(problem), y, x) || !(weights < kLargestWeight).all()) {
    refuse("the covariances and vectors are not those of a solved problem");
  }
}

}  // namespace gaussib
