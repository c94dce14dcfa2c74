// The covariances of a stationary process's windows, from its covariances at each lag.
#pragma once

#include <algorithm>
#include <functional>
#include <utility>

#include "theory/source.hpp"
#include "linalg/toeplitz.hpp"
#include "state_space/horizon.hpp"

namespace gaussib {

/// The second moments of one process z = C x + ε.
struct LaggedMoments {
  /// a E[x[t+k] x[t]ᵀ] bᵀ side by side, for `count` lags k from `first` >= 0.
  std::function<Matrix(const Matrix& a, const Matrix& b, Index first, Index count)> hidden;
  Matrix observation;
  Matrix sensor_cov;

  /// E[a[t+k] b[t]ᵀ] side by side, for `count` lags k from `first` >= 0.
  Matrix lagged(const Readout& a, const Readout& b, Index first, Index count) const {
    Matrix blocks = hidden(a.signal, b.signal, first, count);
    if (first == 0 && count > 0) {
      blocks.leftCols(b.channels()) +=
          linalg::outer_products(linalg::times(a.sensor, sensor_cov), b.sensor);
    }
    return blocks;
  }

  /// The covariance of `down` samples of a, oldest first, with `across` of b that start `lead`
  /// samples earlier.
  linalg::BlockToeplitz windows(const Readout& a, Index down, const Readout& b, Index across,
                                Index lead) const {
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

  Readout observed() const { return Readout::observing(observation); }

  /// E[a[t+k] a[t]ᵀ] side by side, for k < lags.
  Matrix autocov(const Readout& a, Index lags) const {
    if (lags < 0) refuse("lags must be at least 0; found ", lags);
    require_room(lags, a.channels() * a.channels());
    return lagged(a, a, 0, lags);
  }

 private:
  static void require_room(Index lags, Index entries) {
    require_memory(4 * static_cast<double>(lags) * static_cast<double>(entries),
                   "the covariances at every lag", "use shorter windows or fewer lags");
  }
};

/// Σx, Σy and Σyx for finite windows. X is oldest first here, which makes all three Toeplitz.
struct LaggedWindows {
  LaggedMoments moments;
  Horizon horizon;
  Readout input = moments.observed();
  Readout target = horizon.target.readout(moments.observation);

  linalg::BlockToeplitz x() const {
    return moments.windows(input, horizon.past, input, horizon.past, 0);
  }

  linalg::BlockToeplitz y() const {
    return moments.windows(target, horizon.future, target, horizon.future, 0);
  }

  linalg::BlockToeplitz yx() const {
    return moments.windows(target, horizon.future, input, horizon.past,
                           horizon.lag + horizon.past - 1);
  }

  linalg::BlockToeplitz xy() const {
    return moments.windows(input, horizon.past, target, horizon.future,
                           1 - horizon.lag - horizon.past);
  }

  /// The first three with X newest first, as plain matrices.
  void write_x(const View& out) const {
    x().write(out);
    linalg::reverse_blocks(out, input.channels());
    linalg::reverse_column_blocks(out, input.channels());
  }

  void write_y(const View& out) const { y().write(out); }

  void write_yx(const View& out) const {
    yx().write(out);
    linalg::reverse_column_blocks(out, input.channels());
  }
};

/// A source that serves its covariances from the lags, and forms them only on request.
class WindowSource : public Source {
 public:
  void cov_x(Index problem, View out) const override { covariances(problem).write_x(out); }
  void cov_y(Index problem, View out) const override { covariances(problem).write_y(out); }
  void cov_yx(Index problem, View out) const override { covariances(problem).write_yx(out); }

  void times_cov_x(Index problem, const ConstView& b, View out) const override {
    const linalg::BlockToeplitz cov = covariances(problem).x();
    times_newest_first(cov, b, out);
    linalg::reverse_blocks(out, cov.height());
  }

  void times_cov_yx(Index problem, const ConstView& b, View out) const override {
    times_newest_first(covariances(problem).yx(), b, out);
  }

 protected:
  virtual LaggedWindows covariances(Index problem) const = 0;

  static void times_newest_first(const linalg::BlockToeplitz& a, Matrix b, const View& out) {
    linalg::reverse_blocks(b, a.width());
    a.times(b, out);
  }
};

/// Applies the sign rule to filters over whole windows, given each channel's variance.
inline void orient_filters(View filters, const Vector& variances) {
  const Vector repeated = variances.replicate(filters.rows() / variances.size(), 1);
  for (Index j = 0; j < filters.cols(); ++j) {
    baseline::orient(filters.col(j).data(), repeated.data(), filters.rows());
  }
}

}  // namespace gaussib
