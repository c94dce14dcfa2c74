#include "dense/stored.hpp"

namespace gaussib {

StoredSource::StoredSource(const StackView& cov_x, const StackView& cov_y, const StackView& cov_yx,
                           const Shape& batch, Index modes, bool truncated, double precision)
    : sizes_{cov_x.rows, cov_y.rows, modes}, precision_(precision) {
  double numbers = volume(batch) * static_cast<double>(modes * (sizes_.x + 2) + 4);
  for (const StackView* view : {&cov_x, &cov_y, &cov_yx}) {
    numbers += volume(view->distinct_shape()) * static_cast<double>(view->rows * view->cols);
  }
  require_memory(numbers, "the batch", "solve it in parts");
  const Index count = count_of(batch);
  x = Stack(cov_x, batch);
  y = Stack(cov_y, batch);
  yx = Stack(cov_yx, batch);
  values_ = Buffer<>(count * modes * (sizes_.x + 2));
  arrays = {values_.data(), values_.data() + count * modes, values_.data() + 2 * count * modes};
  all_ranks = Buffer<Ranks>(count);
  routes = Buffer<Route>(count);
  if (truncated) tails = Buffer<Tail>(count);
}

Spectrum StoredSource::spectrum(Index problem) const {
  const ModeArrays own = modes_of(problem);
  return {own.correlations, own.eigenvalues, sizes_.modes,
          is_truncated() ? tails[problem].next : Mode{}};
}

double StoredSource::information(Index problem) const {
  return is_truncated() ? tails[problem].information : spectrum(problem).information();
}

void StoredSource::conditional(Index problem, const ConstView& b, View out) const {
  if (spectrum(problem).truncated()) {
    DenseSource(covariances(problem), kAllModes, 1).conditional(0, b, out);
  } else {
    Source::conditional(problem, b, out);
  }
}

Covariances StoredSource::covariances(Index problem) const {
  return {strided(x[problem].transpose()), strided(y[problem].transpose()),
          strided(yx[problem].transpose()), precision_};
}

}  // namespace gaussib
