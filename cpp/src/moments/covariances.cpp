#include "moments/covariances.hpp"

namespace gaussib {

WindowCovariances::WindowCovariances(Block& sums, const Stacking& stacking, const Windows& used,
                                     const Vector& level, double resolution)
    : WindowCovariances(used.past * stacking.channels_x(), used.future * stacking.channels_y()) {
  counts = sums.counts();
  Expanded expanded = sums.expand();
  linalg::mirror_lower(expanded.products);
  const Vector centre = expanded.sums / counts.weight;
  const double divisor = counts.weight - counts.squared_weight / counts.weight;
  const Side side_x{stacking.strip_x(), stacking.slot_x(0), -stacking.channels_x(), used.past};
  const Side side_y{stacking.strip_y(), stacking.slot_y(0), stacking.channels_y(), used.future};

  const Vector roots = std::sqrt(counts.weight) * centre;
  const auto write = [&](const Side& rows, const Side& columns, MatrixMap& cov) {
    columns.for_each([&](Index j, Index slot, Index /*channel*/) {
      GAUSSIB_DISPATCH(centre_products)(
          &expanded.products.coeffRef(rows.first_slot, slot), &roots[rows.first_slot], roots[slot],
          1 / divisor, rows.strip.channels, rows.step, rows.steps, cov.col(j).data());
    });
  };
  write(side_x, side_x, x);
  write(side_y, side_y, y);
  write(side_y, side_x, yx);

  const double rounding = kEpsilon * (4 + 0.5 * std::sqrt(counts.additions));
  const auto finish = [&](const Side& side, MatrixMap& cov, Vector& mean, auto&& cross) {
    side.for_each([&](Index i, Index slot, Index channel) {
      const Index column = side.strip.column + channel;
      mean[i] = level[column] + centre[slot];
      const double error = rounding * expanded.largest[slot] / counts.weight;
      if (!std::isfinite(error)) refuse("the samples are too large: their squares overflow");
      if (kCoarsest * cov(i, i) > error) {
        const double grain = resolution * resolution * (mean[i] * mean[i] / cov(i, i) + 1);
        precision = std::max(precision, error / cov(i, i) + std::min(grain, kCoarsestGrain));
      } else {
        if (error > 0) drowned_column = column;
        cov.row(i).setZero();
        cov.col(i).setZero();
        cross.col(i).setZero();
      }
    });
  };
  finish(side_x, x, mean_x, yx);
  finish(side_y, y, mean_y, yx.transpose());
}

Matrix WindowCovariances::joint() const {
  Matrix both(x.rows() + y.rows(), x.rows() + y.rows());
  both << x, xy(), yx, y;
  return both;
}

void WindowCovariances::scale_correlations(double factor) {
  if (factor == 1) return;
  for (MatrixMap* cov : {&x, &y}) {
    const Vector variances = cov->diagonal();
    *cov *= factor;
    cov->diagonal() = variances;
  }
  yx *= factor;
}

WindowCovariances::WindowCovariances(Index n, Index m)
    : storage_(n * n + m * m + n * m),
      x(storage_.data(), n, n),
      y(x.data() + n * n, m, m),
      yx(y.data() + m * m, m, n),
      mean_x(n),
      mean_y(m) {}

}  // namespace gaussib
