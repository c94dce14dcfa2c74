#include "entropy/triggered_average.hpp"

namespace gaussib {

TriggeredAverage::TriggeredAverage(Index channels, Index cells, Index past, Index lag)
    : channels_(channels), cells_(cells), past_(past), lag_(lag) {
  if (channels < 1 || cells < 1 || past < 1) {
    refuse("an average needs a channel, a cell and a past; found ", channels, ", ", cells, " and ",
           past);
  }
  require_memory(volume({kMostParts + 3, past, channels, cells + 1}), "the averages",
                 "use a shorter past or fewer cells, and check that time is the first axis");
  total_ = empty_sums();
}

void TriggeredAverage::add(const StackView& stimulus, const StackView& counts, int threads) {
  if (stimulus.cols != channels_ || counts.cols != cells_ || stimulus.rows != counts.rows) {
    refuse("each trial must have ", channels_, " channels and ", cells_,
           " cells in the same bins; found ", stimulus.rows, " x ", stimulus.cols, " and ",
           counts.rows, " x ", counts.cols);
  }
  const Index first = std::max(past_ - 1, -lag_);
  const Index windows = stimulus.rows - std::max<Index>(lag_, 0) - first;
  if (windows <= 0) return;
  if (total_.counts[cells_] == 0) level_ = level_of(stimulus);
  const double nanoseconds = 0.1 * static_cast<double>(total_.products.size() + 20 * channels_);
  const Index chunk = std::max(chunk_size(nanoseconds), windows / kMostParts + 1);
  std::vector<Sums> parts(static_cast<std::size_t>((windows + chunk - 1) / chunk));
  parallel_for(windows, chunk, threads, [&](Index begin, Index end) {
    parts[static_cast<std::size_t>(begin / chunk)] =
        sums_of(stimulus, counts, first + begin, first + end);
  });
  for (const Sums& part : parts) {
    total_.products += part.products;
    total_.counts += part.counts;
  }
}

Matrix TriggeredAverage::averages() const {
  const Matrix means = total_.products * total_.counts.cwiseInverse().asDiagonal();
  if (spikes().minCoeff() > 0 && !means.allFinite()) refuse("stimulus times spikes overflows");
  return means.leftCols(cells_).colwise() - means.col(cells_);
}

TriggeredAverage::Sums TriggeredAverage::empty_sums() const {
  return {Matrix::Zero(past_ * channels_, cells_ + 1), Vector::Zero(cells_ + 1)};
}

void TriggeredAverage::read(const StackView& series, Index first, View rows) {
  const auto copy = [&](const auto* data) {
    using Samples = Eigen::Matrix<std::decay_t<decltype(*data)>, Eigen::Dynamic, Eigen::Dynamic>;
    rows = Eigen::Map<const Samples, 0, Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>>(
               data + first * series.row_stride, rows.rows(), rows.cols(),
               {series.col_stride, series.row_stride})
               .template cast<double>();
  };
  series.is_float ? copy(static_cast<const float*>(series.data))
                  : copy(static_cast<const double*>(series.data));
}

Vector TriggeredAverage::level_of(const StackView& stimulus) const {
  Vector level = Vector::Constant(channels_, kNaN);
  Matrix row(1, channels_);
  for (Index t = stimulus.rows / 2, tried = 0; tried < stimulus.rows && level.hasNaN(); ++tried) {
    read(stimulus, (t + tried) % stimulus.rows, row);
    level = level.array().isNaN().select(row.transpose(), level);
  }
  return level.array().isFinite().select(level, 0);
}

void TriggeredAverage::drop_gaps(const char* name, View rows, Index span, View weights) {
  if (std::isfinite(rows.sum())) return;
  if (rows.array().isInf().any()) refuse(name, " holds infinity; mark a missing sample with NaN");
  for (Index t = 0, cleared = 0; t < rows.rows(); ++t) {
    if (!rows.row(t).hasNaN()) continue;
    rows.row(t).setZero();
    const Index begin = std::max(t - span + 1, cleared);
    cleared = std::min(t + 1, weights.rows());
    weights.middleRows(begin, cleared - begin).setZero();
  }
}

TriggeredAverage::Sums TriggeredAverage::sums_of(const StackView& stimulus, const StackView& counts,
                                                 Index begin, Index end) const {
  const Index tile = round_up(std::min(std::max<Index>(256, past_), end - begin), simd::kMaxWidth);
  Sums sums = empty_sums();
  Matrix samples = Matrix::Zero(tile + past_ - 1, channels_);
  Matrix weights(tile, cells_ + 1);
  for (Index t = begin; t < end; t += tile) {
    const Index count = std::min(tile, end - t);
    auto used = samples.topRows(count + past_ - 1);
    read(stimulus, t - past_ + 1, used);
    used.rowwise() -= level_.transpose();
    weights.col(cells_).setOnes();
    weights.bottomRows(tile - count).setZero();
    read(counts, t + lag_, weights.topLeftCorner(count, cells_));
    drop_gaps("spikes", weights, 1, weights);
    drop_gaps("stimulus", used, past_, weights);
    sums.counts += weights.colwise().sum();
    for (Index age = 0; is_wide() && age < past_; ++age) {
      linalg::multiply(samples.middleRows(past_ - 1 - age, tile), linalg::Op::transposed, weights,
                       linalg::Op::plain, sums.products.middleRows(age * channels_, channels_), 1,
                       1);
    }
    for (Index cell = 0; !is_wide() && cell <= cells_; ++cell) {
      GAUSSIB_DISPATCH(correlate_windows)(samples.data(), samples.rows(), channels_, past_,
                                          &weights(0, cell), tile, &sums.products(0, cell));
    }
    if ((t - begin) / tile % 64 == 63) check_interrupt();
  }
  return sums;
}

}  // namespace gaussib
