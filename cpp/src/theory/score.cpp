#include "theory/score.hpp"

namespace gaussib {

double efficiency_of(const Spectrum& spectrum, double rate, double relevance) {
  const double best = point_at(spectrum, Rate(rate)).relevance;
  return best > 0 ? relevance / best : 1;
}

}  // namespace gaussib

namespace gaussib::detail {

namespace {

/// b = b L⁻ᵀ with noise = L Lᵀ, so that the same code has unit noise.
void whiten_noise(const ConstView& noise, View b) {
  Scratch factor(b.cols(), b.cols());
  Scratch deviations(b.cols(), 1);
  linalg::read_covariance(strided(noise), "noise_cov", std::sqrt(kFloatEpsilon), deviations.col(0),
                          factor);
  if (!linalg::cholesky(factor)) {
    refuse("noise_cov must be positive definite: a code without noise has an infinite rate");
  }
  linalg::solve_triangular(linalg::Side::right, factor, linalg::Op::transposed, b);
}

/// bᵀ Σx b and bᵀ Σx|y b.
void code_covariances(const Source& source, Index problem, const ConstView& b, const View& signal,
                      const View& residual) {
  Scratch product(b.rows(), b.cols());
  source.times_cov_x(problem, b, product);
  linalg::multiply(b, linalg::Op::transposed, product, linalg::Op::plain, signal);
  source.conditional(problem, b, residual);
}

/// The same two, for a code whose gain is to be chosen.
std::pair<Matrix, Matrix> scalable(const Source& source, Index problem, const ConstView& b) {
  require_scorable(source.sizes().x, b.cols(), b.rows(), 0, 0);
  if (!b.allFinite()) refuse("matrix holds NaN or infinity");
  Matrix signal(b.cols(), b.cols());
  Matrix residual(b.cols(), b.cols());
  code_covariances(source, problem, b, signal, residual);
  if (!(signal.trace() > 0)) refuse("the filter has no output here, so no gain gives it a rate");
  return {signal, residual};
}

/// From those two, for a code with unit noise. Both are overwritten.
Score score_of(const Spectrum& spectrum, const View& signal, const View& residual) {
  const double rate = std::max(linalg::log1p_determinant(signal), 0.0) * (0.5 / kLn2);
  const double irrelevant = std::max(linalg::log1p_determinant(residual), 0.0) * (0.5 / kLn2);
  if (!std::isfinite(rate - irrelevant)) {
    refuse(
        "the encoder's noise is lost in the rounding of its signal; scale the matrix down, or "
        "remove its redundant rows");
  }
  const double relevance = std::max(rate - irrelevant, 0.0);
  return {rate, relevance, efficiency_of(spectrum, rate, relevance)};
}

/// log det(I + gain signal)
double log_volume(const ConstView& signal, double gain) {
  Scratch scaled(signal.rows(), signal.cols());
  scaled = gain * signal;
  return linalg::log1p_determinant(scaled);
}

/// The c with ½ log₂ det(I + c signal) = rate, for a signal with a positive trace. The left side is
/// convex in log c, so secants that start above the root stay above it.
double squared_gain(const ConstView& signal, double rate) {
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
  // Many rows may share a rate whose exponential would overflow.
  const double rise = std::expm1(signal.rows() > 2 ? std::min(wanted, 400.0) : wanted);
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
  return excess > -1e-6 ? gain : kNaN;
}

}  // namespace

}  // namespace gaussib::detail

namespace gaussib {

void require_scorable(Index n, Index k, Index cols, Index noise_rows, Index noise_cols) {
  if (cols != n) {
    refuse("matrix must have ", n, " columns, one for each variable of X; found ", k, " x ", cols);
  }
  if (noise_rows + noise_cols > 0 && (noise_rows != k || noise_cols != k)) {
    refuse("noise_cov must be ", k, " x ", k, ", one row for each of the encoder's; found ",
           noise_rows, " x ", noise_cols);
  }
  require_memory(static_cast<double>(k) * static_cast<double>(4 * k + 5 * n), "the score",
                 "use fewer rows");
}

Score score_code(const Source& source, Index problem, const ConstView& columns,
                 const ConstView& noise) {
  const Spectrum spectrum = source.spectrum(problem);
  const Index n = source.sizes().x;
  const Index k = columns.cols();
  if (spectrum.failed()) return {kNaN, kNaN, kNaN};
  if (!columns.allFinite()) refuse("matrix holds NaN or infinity");
  Scratch b(n, k);
  b = columns;
  if (noise.size() > 0) detail::whiten_noise(noise, b);

  Scratch signal(k, k);
  Scratch residual(k, k);
  detail::code_covariances(source, problem, b, signal, residual);
  return detail::score_of(spectrum, signal, residual);
}

double gain_for_rate(const Source& source, Index problem, const ConstView& columns, double rate) {
  require_valid(Rate(rate));
  if (source.spectrum(problem).failed()) return kNaN;
  const double square =
      detail::squared_gain(detail::scalable(source, problem, columns).first, rate);
  if (!std::isfinite(square)) refuse("no gain in double precision gives a rate of ", rate, " bits");
  return std::sqrt(square);
}

Score score_at_rate(const ConstView& signal, const ConstView& conditional, double rate,
                    const Spectrum& spectrum) {
  if (!(signal.trace() > 0)) return {0, 0, efficiency_of(spectrum, rate, 0)};
  const double irrelevant =
      detail::log_volume(conditional, detail::squared_gain(signal, rate)) * (0.5 / kLn2);
  if (!std::isfinite(irrelevant)) {
    refuse("a rate of ", rate,
           " leaves the encoder's noise in the rounding of its signal; ask for less");
  }
  const double relevance = std::clamp(rate - irrelevant, 0.0, rate);
  return {rate, relevance, efficiency_of(spectrum, rate, relevance)};
}

void score_at_rates(const Source& source, Index problem, const ConstView& columns,
                    const ConstVectorView& rates, Score* out) {
  const Spectrum spectrum = source.spectrum(problem);
  if (spectrum.failed()) {
    std::fill_n(out, rates.size(), kFailedScore);
    return;
  }
  const auto [signal, residual] = detail::scalable(source, problem, columns);
  for (Index i = 0; i < rates.size(); ++i) {
    require_valid(Rate(rates[i]));
    out[i] = score_at_rate(signal, residual, rates[i], spectrum);
    if (i % 1024 == 1023 || columns.cols() > 16) check_interrupt();
  }
}

}  // namespace gaussib
