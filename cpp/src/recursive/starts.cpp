#include "recursive/starts.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/lyapunov.hpp"

namespace gaussib::recursive {
namespace {

/// Poles beyond the unit circle are brought as far inside it.
RecursiveFilter stabilised(const Matrix& gain, const Matrix& feedback) {
  const double radius = std::max(linalg::spectral_radius(feedback), 0.5);
  return {gain, feedback * std::min(1.0, (1 - 1e-8) / (radius * radius))};
}

}  // namespace

Starts::Starts(const RecursiveProblem::State& problem, Index states, std::uint64_t seed)
    : states_(states), engine_(seed) {
  constexpr Index kMostWeights = Index{1} << 19;  // in the closed-form filters that are read
  const Vector variances = problem.input.channel_cov.diagonal();
  const Index channels = variances.size();
  channel_weights_ = (variances.array() > 0).select(variances.cwiseSqrt().cwiseInverse(), 0);
  Horizon horizon = problem.horizon;
  horizon.past = std::min(problem.bound.view().past(), kMostWeights / (states * channels) + 1);
  Options leading;
  leading.modes = states;
  const Bottleneck modes = problem.process.bottleneck(horizon, leading);
  const Matrix filters = modes.vectors();
  const Index older = filters.cols() - channels;
  newest_ = filters.leftCols(channels);
  shift_ = outer_products(filters.rightCols(older), modes.patterns().leftCols(older));
  pole_ = std::clamp(linalg::spectral_radius(shift_), 0.3, 1 - 1e-7);
}

std::vector<RecursiveFilter> Starts::closed_form(const Vector& alphas) {
  const Index modes = newest_.rows();
  Matrix gain = random_gain();
  Matrix feedback = random_feedback();
  gain.topRows(modes) = newest_ + 1e-3 * (1 - pole_) * gain.topRows(modes);
  feedback.topRows(modes).setZero();
  feedback.topLeftCorner(modes, modes) = shift_;
  // No gain would mean no gradient.
  Vector sizes = Vector::Constant(states_, 0.1 * std::min(alphas[0], 1.0));
  for (Index i = 0; i < std::min(states_, alphas.size()); ++i) {
    sizes[i] = std::max(sizes[i], alphas[i]);
  }
  const Vector trust = sizes.array() / (1 + sizes.array().square());
  return {stabilised(sizes.asDiagonal() * gain, sizes.asDiagonal() * feedback * trust.asDiagonal()),
          stabilised(gain, feedback)};
}

RecursiveFilter Starts::random() {
  const Matrix gain = random_gain();
  if (drawn_++ % 2 == 0) return stabilised(gain, random_feedback());
  Matrix axes = normals(states_, states_);
  for (Index j = 0; j < states_; ++j) {  // Gram and Schmidt
    for (Index i = 0; i < j; ++i) axes.col(j) -= axes.col(i).dot(axes.col(j)) * axes.col(i);
    axes.col(j).normalize();
  }
  return {gain, 0.9 * axes};
}

Matrix Starts::normals(Index rows, Index cols) {
  Matrix values(rows, cols);
  for (double& value : values.reshaped()) value = std::normal_distribution<double>()(engine_);
  return values;
}

Matrix Starts::random_gain() {
  return normals(states_, channel_weights_.size()) * channel_weights_.asDiagonal();
}

// Its time scales lie around that of the modes.
Matrix Starts::random_feedback() {
  const double centre = std::pow(pole_, std::exp(normals(1, 1).value()));
  const double spread = (1 - centre) / std::sqrt(static_cast<double>(states_));
  return centre * Matrix::Identity(states_, states_) + spread * normals(states_, states_);
}

}  // namespace gaussib::recursive
