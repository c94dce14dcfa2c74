#include "results/batch_encoder.hpp"

namespace gaussib::detail {

namespace {

/// log det(I + gain signal)
double log_volume(const ConstView& signal, double gain) {
  Scratch scaled(signal.rows(), signal.cols());
  scaled = gain * signal;
  return linalg::log1p_determinant(scaled);
}

/// The c with ½ log₂ det(I + c signal) = rate, for a signal with a positive trace. The left side is
/// convex in log c, so secants that start above the root stay above it.
double gain_for_rate(const ConstView& signal, double rate) {
  constexpr int kMostSteps = 100;
  const double wanted = 2 * kLn2 * rate;
  // The determinant's terms up to c² give a start above the root, or the root itself for two rows.
  const double trace = signal.trace();
  double minors = 0;
  for (Index j = 0; j < signal.cols(); ++j) {
    for (Index i = 0; i < j; ++i) {
      minors += std::max(
          signal(i, i) / trace * (signal(j, j) / trace) - std::pow(signal(i, j) / trace, 2), 0.0);
    }
  }
  const double rise = std::expm1(wanted);
  double gain = rise / (0.5 + std::sqrt(0.25 + minors * rise)) / trace;
  if (signal.rows() <= 2) return gain;
  double excess = log_volume(signal, gain) - wanted;
  auto slope = static_cast<double>(signal.rows());
  for (int step = 0; step < kMostSteps && excess > 1e-14 * wanted && slope > 0; ++step) {
    const double change = excess / slope;
    gain *= std::exp(-change);
    slope = (excess + wanted - log_volume(signal, gain)) / change;
    excess -= slope * change;
  }
  return gain;
}

/// From a code's covariance without its noise, and the same given Y.
Score score_at_rate(const ConstView& signal, const ConstView& conditional, double rate,
                    const Spectrum& spectrum) {
  if (!(signal.trace() > 0)) return {0, 0, efficiency_of(spectrum, rate, 0)};
  const double wasted = log_volume(conditional, gain_for_rate(signal, rate)) * (0.5 / kLn2);
  if (!std::isfinite(wasted)) {
    refuse("a rate of ", rate,
           " leaves the encoder's noise in the rounding of its signal; ask for less");
  }
  const double relevance = std::clamp(rate - wasted, 0.0, rate);
  return {rate, relevance, efficiency_of(spectrum, rate, relevance)};
}

}  // namespace

}  // namespace gaussib::detail

namespace gaussib {

void transfer(const Batch& designed_for, const Batch& used_on, double rate, Score* out) {
  const Index n = designed_for.source().sizes().x;
  if (used_on.source().sizes().x != n) {
    refuse("the processes must have the same channels; their pasts have ", n, " and ",
           used_on.source().sizes().x, " variables");
  }
  const BatchEncoder encoders(designed_for, Axis::rate, StackView::packed(&rate, 1, 1, {}));
  const Index rows = encoders.rows();
  require_memory(static_cast<double>(designed_for.size()) * static_cast<double>(n * rows),
                 "the encoders", "use a shorter past");
  Matrix columns(n, rows * designed_for.size());
  encoders.columns(columns.data());

  const Index group = 64 / (rows + 1) + 1;  // Encoders go to the source a few dozen rows at a time.
  const auto score_all = [&](Index j) {
    const Source& source = used_on.source();
    const Index problem = used_on.problem(j);
    Matrix products(n, columns.cols());
    if (rows > 0) source.times_cov_x(problem, columns, products);
    const Spectrum spectrum = used_on.spectrum(j);
    for (Index first = 0; first < designed_for.size(); first += group) {
      const Index count = std::min(group, designed_for.size() - first);
      Matrix conditional(count * rows, count * rows);
      if (rows > 0) {
        source.conditional(problem, columns.middleCols(first * rows, count * rows), conditional);
      }
      for (Index i = first; i < first + count; ++i) {
        const auto size = static_cast<Index>(encoders.points()[i].dimension);
        const Index corner = (i - first) * rows;
        Scratch signal(size, size);
        linalg::multiply(columns.middleCols(i * rows, size), linalg::Op::transposed,
                         products.middleCols(i * rows, size), linalg::Op::plain, signal);
        out[i * used_on.size() + j] =
            spectrum.failed() || designed_for.spectrum(i).failed()
                ? kFailedScore
                : detail::score_at_rate(signal, conditional.block(corner, corner, size, size), rate,
                                        spectrum);
      }
      check_interrupt();
    }
  };
  for_each_item(
      used_on,
      5000 + (200 + item_nanoseconds(used_on, n * rows)) * static_cast<double>(designed_for.size()),
      score_all, [&](Index j) {
        for (Index i = 0; i < designed_for.size(); ++i) {
          out[i * used_on.size() + j] = kFailedScore;
        }
      });
}

}  // namespace gaussib
