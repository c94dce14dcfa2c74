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

/// From those two, for a code with unit noise. Both are overwritten.
Score score_of(const Spectrum& spectrum, const View& signal, const View& residual) {
  const double rate = std::max(linalg::log1p_determinant(signal), 0.0) * (0.5 / kLn2);
  const double wasted = std::max(linalg::log1p_determinant(residual), 0.0) * (0.5 / kLn2);
  if (!std::isfinite(rate - wasted)) {
    refuse(
        "the encoder's noise is lost in the rounding of its signal; scale the matrix down, or "
        "remove its redundant rows");
  }
  const double relevance = std::max(rate - wasted, 0.0);
  return {rate, relevance, efficiency_of(spectrum, rate, relevance)};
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

void score_gains(const Source& source, Index problem, const ConstView& columns,
                 const ConstVectorMap& gains, Score* out) {
  const Spectrum spectrum = source.spectrum(problem);
  const Index k = columns.cols();
  require_scorable(source.sizes().x, k, columns.rows(), 0, 0);
  if (spectrum.failed()) {
    std::fill_n(out, gains.size(), Score{kNaN, kNaN, kNaN});
    return;
  }
  Scratch signal(k, k);
  Scratch residual(k, k);
  detail::code_covariances(source, problem, columns, signal, residual);
  Scratch scaled(k, 2 * k);
  for (Index i = 0; i < gains.size(); ++i) {
    scaled.leftCols(k) = gains[i] * (gains[i] * signal);
    scaled.rightCols(k) = gains[i] * (gains[i] * residual);
    out[i] = detail::score_of(spectrum, scaled.leftCols(k), scaled.rightCols(k));
    if (i % 1024 == 1023 || k > 16) check_interrupt();
  }
}

}  // namespace gaussib
