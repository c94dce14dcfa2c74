// How well the code that is optimal for one problem serves another.
#pragma once

#include <cmath>

#include "gaussib/bottleneck/batch_encoder.hpp"

namespace gaussib {
namespace detail {

/// The c with ½ log₂ det(I + c signal) = rate, or 0 if there is no signal. The left side is convex
/// in log c, so secants that start above the root stay above it.
inline double gain_for_rate(const ConstView& signal, double rate) {
  constexpr int kMostSteps = 100;
  if (signal.size() == 0 || !(signal.diagonal().maxCoeff() > 0)) return 0;
  const double wanted = 2 * kLn2 * rate;
  Scratch scaled(signal.rows(), signal.cols());
  const auto excess_at = [&](double log_gain) {
    scaled = std::exp(log_gain) * signal;
    return linalg::log1p_determinant(scaled) - wanted;
  };
  double log_gain = std::log(std::expm1(wanted) / signal.diagonal().maxCoeff());
  double excess = excess_at(log_gain);
  auto slope = static_cast<double>(signal.rows());
  for (int step = 0; step < kMostSteps && excess > 1e-14 * wanted && slope > 0; ++step) {
    const double change = excess / slope;
    log_gain -= change;
    slope = (excess - excess_at(log_gain)) / change;
    excess -= slope * change;
  }
  return std::exp(log_gain);
}

}  // namespace detail

/// Scores each optimal encoder of `designed_for` on each problem of `used_on`, with its gain
/// changed so that it keeps `rate` bits there too. `out` has a row of used_on.size() for each
/// encoder.
inline void transfer(const Batch& designed_for, const Batch& used_on, double rate, Score* out) {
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

  const auto score_all = [&](Index j) {
    const Source& source = used_on.source();
    const Index problem = used_on.problem(j);
    Matrix products(n, columns.cols());
    if (rows > 0) source.times_cov_x(problem, columns, products);
    for (Index i = 0; i < designed_for.size(); ++i) {
      const auto dimension = static_cast<Index>(encoders.points()[i].dimension);
      const auto code = columns.middleCols(i * rows, dimension);
      Scratch signal(dimension, dimension);
      linalg::multiply(code, linalg::Op::transposed, products.middleCols(i * rows, dimension),
                       linalg::Op::plain, signal);
      Scratch scaled(n, dimension);
      scaled = std::sqrt(detail::gain_for_rate(signal, rate)) * code;
      Score score = dimension > 0 ? score_code(source, problem, scaled, Matrix()) : Score{};
      score.efficiency = efficiency_of(used_on.spectrum(j), rate, score.relevance);
      out[i * used_on.size() + j] = score;
      if (i % 256 == 255) check_interrupt();
    }
  };
  used_on.for_each((3000 + used_on.cost(n * rows)) * static_cast<double>(designed_for.size()),
                   score_all, [&](Index j) {
                     for (Index i = 0; i < designed_for.size(); ++i) {
                       out[i * used_on.size() + j] = {kNaN, kNaN, kNaN};
                     }
                   });
}

}  // namespace gaussib
