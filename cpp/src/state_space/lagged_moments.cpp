#include "state_space/lagged_moments.hpp"

namespace gaussib {

Matrix LaggedMoments::lagged(const Readout& a, const Readout& b, Index first, Index count) const {
  Matrix blocks = hidden(a.signal, b.signal, first, count);
  if (first == 0 && count > 0) {
    blocks.leftCols(b.channels()) +=
        linalg::outer_products(linalg::times(a.sensor, sensor_cov), b.sensor);
  }
  return blocks;
}

linalg::BlockToeplitz LaggedMoments::windows(const Readout& a, Index down, const Readout& b,
                                             Index across, Index lead) const {
  require_room(down + across, a.channels() * b.channels());
  linalg::BlockToeplitz out(down, across, a.channels(), b.channels());
  const Index first = lead + 1 - across;
  const Index end = lead + down;
  if (const Index start = std::max<Index>(first, 0); start < end) {
    auto later = out.blocks().leftCols((end - start) * b.channels());
    later = lagged(a, b, start, end - start);
    linalg::reverse_column_blocks(later, b.channels());
  }
  if (const Index start = std::max<Index>(1 - end, 1); start <= -first) {
    const Matrix blocks = lagged(b, a, start, 1 - first - start);
    for (Index k = start; k <= -first; ++k) {
      out.diagonal(-k - lead) =
          blocks.middleCols((k - start) * a.channels(), a.channels()).transpose();
    }
  }
  return out;
}

Matrix LaggedMoments::autocov(const Readout& a, Index lags) const {
  if (lags < 0) refuse("lags must be at least 0; found ", lags);
  require_room(lags, a.channels() * a.channels());
  return lagged(a, a, 0, lags);
}

void LaggedMoments::require_room(Index lags, Index entries) {
  require_memory(4 * static_cast<double>(lags) * static_cast<double>(entries),
                 "the covariances at every lag", "use shorter windows or fewer lags");
}

linalg::BlockToeplitz LaggedWindows::x() const {
  return moments.windows(input, horizon.past, input, horizon.past, 0);
}

linalg::BlockToeplitz LaggedWindows::y() const {
  return moments.windows(target, horizon.future, target, horizon.future, 0);
}

linalg::BlockToeplitz LaggedWindows::yx() const {
  return moments.windows(target, horizon.future, input, horizon.past,
                         horizon.lag + horizon.past - 1);
}

linalg::BlockToeplitz LaggedWindows::xy() const {
  return moments.windows(input, horizon.past, target, horizon.future,
                         1 - horizon.lag - horizon.past);
}

void LaggedWindows::write_x(const View& out) const {
  x().write(out);
  linalg::reverse_blocks(out, input.channels());
  linalg::reverse_column_blocks(out, input.channels());
}

void LaggedWindows::write_yx(const View& out) const {
  yx().write(out);
  linalg::reverse_column_blocks(out, input.channels());
}

void WindowSource::times_cov_x(Index problem, const ConstView& b, View out) const {
  const linalg::BlockToeplitz cov = covariances(problem).x();
  times_newest_first(cov, b, out);
  linalg::reverse_blocks(out, cov.height());
}

void WindowSource::times_cov_yx(Index problem, const ConstView& b, View out) const {
  times_newest_first(covariances(problem).yx(), b, out);
}

void WindowSource::times_newest_first(const linalg::BlockToeplitz& a, Matrix b, const View& out) {
  linalg::reverse_blocks(b, a.width());
  a.times(b, out);
}

void orient_filters(View filters, const Vector& variances) {
  const Vector repeated = variances.replicate(filters.rows() / variances.size(), 1);
  for (Index j = 0; j < filters.cols(); ++j) {
    baseline::orient(filters.col(j).data(), repeated.data(), filters.rows());
  }
}

}  // namespace gaussib
