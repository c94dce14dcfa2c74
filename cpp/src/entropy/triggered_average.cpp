#include "entropy/triggered_average.hpp"

#include "entropy/window_matrix.hpp"
#include "moments/trial.hpp"

namespace gaussib {

TriggeredAverage triggered_average(const std::vector<StackView>& stimuli,
                                   const std::vector<StackView>& counts, Index past, Index lag) {
  const Windows windows{past, 1, lag};
  validate(windows);
  const Index channels = stimuli.at(0).cols;
  const Index cells = counts.at(0).cols;
  require_memory(volume({WindowMatrix::kMostAdjointParts + 3, past, channels, cells + 1}),
                 "the averages",
                 "use a shorter past or fewer cells, and check that time is the first axis");
  // The last cell fires once in every window, and so gives the overall mean.
  Matrix products = Matrix::Zero(past * channels, cells + 1);
  Vector totals = Vector::Zero(cells + 1);
  Eigen::RowVectorXd level;  // comes off the samples, so that an offset costs no digits
  for (std::size_t i = 0; i < stimuli.size(); ++i) {
    const Index length = stimuli[i].rows;
    if (stimuli[i].cols != channels || counts.at(i).cols != cells || counts[i].rows != length) {
      refuse("each trial must have ", channels, " channels and ", cells,
             " cells in the same bins; found ", length, " x ", stimuli[i].cols, " and ",
             counts[i].rows, " x ", counts[i].cols);
    }
    require_memory(2 * volume({length, channels + cells}), "a copy of the trial", "split it");
    Matrix storage[2];
    const StridedMap stimulus = as_doubles(stimuli[i], storage[0]);
    const StridedMap spikes = as_doubles(counts[i], storage[1]);
    const Trial trial{Samples::of(stimulus), Samples::of(spikes)};
    const bool gaps_before = trial.series.has_gaps("stimulus", static_cast<Index>(i), 0, 0);
    const bool gaps_after = trial.target.has_gaps("spikes", static_cast<Index>(i), 0, 0);
    std::vector<WindowRun> runs;
    for_each_run(trial, windows, gaps_before || gaps_after, [&](const auto& run) {
      runs.push_back({run.first + windows.first_x(), run.count});
      totals.head(cells) +=
          spikes.middleRows(run.first + windows.first_y(), run.count).colwise().sum();
      totals[cells] += static_cast<double>(run.count);
    });
    if (runs.empty()) continue;
    if (level.size() == 0) level = stimulus.row(runs[0].start);
    Buffer<> samples(stimulus.size());
    MatrixMap centred(samples.data(), length, channels);
    parallel_for(length, 1024, 0, [&](Index begin, Index end) {
      centred.middleRows(begin, end - begin) =
          stimulus.middleRows(begin, end - begin).rowwise() - level;
    });
    std::vector<Index> offsets;
    offsets.reserve(static_cast<std::size_t>(channels));
    for (Index channel = 0; channel < channels; ++channel) offsets.push_back(channel * length);
    const WindowMatrix x({samples.data(), stimulus.size()}, offsets, past, runs);
    products += x.adjoint(cells + 1, [&](const WindowMatrix::Piece& piece, View weights) {
      weights.leftCols(cells) = spikes.middleRows(piece.start + past - 1 + lag, piece.count);
      weights.col(cells).setOnes();
    });
    check_interrupt();
  }
  const Matrix means = products * totals.cwiseInverse().asDiagonal();
  if (totals.minCoeff() > 0 && !means.allFinite()) refuse("stimulus times spikes overflows");
  return {totals[cells], totals.head(cells), means.leftCols(cells).colwise() - means.col(cells)};
}

}  // namespace gaussib
