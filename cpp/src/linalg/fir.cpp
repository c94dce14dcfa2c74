#include "linalg/fir.hpp"

namespace gaussib::linalg {

Index window_count(Index length, Index channels, Index taps, Index size) {
  if (channels * taps != size) {
    refuse("series must have ", size / taps, " channels, with time as the first axis; found ",
           length, " x ", channels);
  }
  if (length < taps) refuse("series must have at least past = ", taps, " samples; found ", length);
  return length - taps + 1;
}

void filter_trials(const StackView& trials, const ConstMatrixMap& filters,
                   const ConstVectorView& mean, double* out, int threads) {
  using Strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  const Index windows = trials.rows - filters.rows() / trials.cols + 1;
  const Offsets offsets(trials.shape, trials.shape, trials.strides);
  const auto filter = [&](const auto* data, Index trial) {
    using Samples = Eigen::Matrix<std::decay_t<decltype(*data)>, Eigen::Dynamic, Eigen::Dynamic>;
    const Eigen::Map<const Samples, 0, Strides> series(
        data + offsets(trial), trials.rows, trials.cols, {trials.col_stride, trials.row_stride});
    filter_windows(series, filters, mean,
                   {out + trial * windows * filters.cols(), filters.cols(), windows}, threads);
  };
  const double nanoseconds = 0.1 * static_cast<double>(windows * (filters.size() + 40));
  parallel_for(count_of(trials.shape), chunk_size(nanoseconds), threads,
               [&](Index begin, Index end) {
                 for (Index trial = begin; trial < end; ++trial) {
                   if (trials.is_float) {
                     filter(static_cast<const float*>(trials.data), trial);
                   } else {
                     filter(static_cast<const double*>(trials.data), trial);
                   }
                 }
               });
}

}  // namespace gaussib::linalg
