#include "recursive/covariances.hpp"

namespace gaussib::recursive {

Covariances::Covariances(const Input& input, const Coefficients& filter, Index outputs)
    : input_(input),
      states_(filter.gain.rows()),
      c_(Matrix::Zero(states_ * outputs, filter.gain.cols())),
      d_(Matrix::Zero(c_.rows(), c_.rows())),
      n_(d_) {
  c_.topRows(states_) = filter.gain;
  d_.topLeftCorner(states_, states_) = filter.feedback;
  d_.diagonal(-states_).setOnes();
  n_.topLeftCorner(states_, states_) = filter.noise_cov;
  squarings_ = Squarings(d_);
  if (!squarings_.is_stable()) return;
  n_ = squarings_.lyapunov(n_);
  Matrix factor = n_;
  if (!linalg::cholesky(factor)) return;
  whitener_ = identity();
  linalg::solve_triangular(linalg::Side::left, factor, Op::plain, whitener_);

  b_ = squarings_.sum(Op::plain, times(c_, input.observation), input.backward, Op::plain);
  e_ = squarings_.lyapunov(sandwich(times(d_, b_), input.backward_cov) +
                           sandwich(c_, input.sensor_cov));
  Matrix given_future = e_ + sandwich(b_, input.given_future);
  given_input_ = Matrix::Zero(d_.rows(), d_.rows());
  if (input.has_window()) {
    // Dᵖ T[t-p] is what the window of p inputs leaves out. It counts as noise in both terms.
    d_to_past_ = power(d_, input.past);
    older_ = e_ + sandwich(b_, input.older_given_window);
    lost_ = times(d_to_past_, times(b_, input.cross_given_window));
    const Matrix change = outer_products(explained(lost_), b_ - 0.5 * lost_);
    given_future += change + change.transpose();
    given_input_ = sandwich(whitener_, sandwich(d_to_past_, older_));
  }
  total_ = sandwich(whitener_, e_ + outer_products(b_, b_));
  given_future_ = sandwich(whitener_, given_future);
}

double Covariances::relevance(double scale) const {
  return bits(total_, scale) - bits(given_future_, scale);
}

Weights Covariances::slopes(double scale) const {
  const double total = shrinkage(total_, scale).trace();
  return {kBitsPerLog * (shrinkage(given_input_, scale).trace() - total),
          kBitsPerLog * (shrinkage(given_future_, scale).trace() - total)};
}

std::pair<double, bool> Covariances::scale_for_rate(double target) const {
  constexpr double kClose = 1e-7;  // The last step squares it.
  const double unit = -std::log(total_.trace());
  if (target == 0) return {0, true};
  if (!std::isfinite(unit + target)) return {1, false};
  double low = std::log(target) + unit - 1;
  double high = unit + (input_.has_window() ? 20 : 2 * kLn2 * target + 1);
  double log_scale = std::min(std::max(0.0, low), high);
  while (high - low > kClose) {
    const double excess = rate(std::exp(log_scale)) - target;
    (excess < 0 ? low : high) = log_scale;
    const double next = log_scale - excess / slopes(std::exp(log_scale)).rate;
    if (std::abs(next - log_scale) < kClose) return {std::exp(next), true};
    log_scale = next > low && next < high ? next : 0.5 * (low + high);
  }
  return {std::exp(log_scale), false};
}

double Covariances::rounding(double scale) const {
  const double error = kEpsilon * scale * total_.trace();
  const double of_noise = kEpsilon * n_.diagonal().dot(whitener_.colwise().squaredNorm());
  if (input_.has_window()) return of_noise + error * shrinkage(given_input_, scale).trace();
  const double share = input_.given_future.trace() + input_.backward_cov.trace();
  return of_noise + error * (shrinkage(total_, scale).trace() +
                             std::min(share, 1.0) * shrinkage(given_future_, scale).trace());
}

Coefficients Covariances::gradient(Weights weights, double scale) const {
  // The derivatives by the three covariances, then by their signal parts.
  Matrix total = inverse(total_, scale, weights.rate + weights.relevance);
  Matrix future = inverse(given_future_, scale, -weights.relevance);
  Matrix input = inverse(given_input_, scale, -weights.rate);
  const Matrix n_bar = squarings_.adjoint_lyapunov(total + future + input);
  total *= scale;
  future *= scale;
  input *= scale;

  Matrix d_bar = 2 * times(times(n_bar, d_), n_);
  Matrix e_bar = total + future;
  Matrix b_bar = 2 * (times(total, b_) + times(future, times(b_, input_.given_future)));
  if (input_.has_window()) {
    const Matrix input_power = times(input, d_to_past_);
    const Matrix older_bar = inner_products(d_to_past_, input_power);
    const Matrix lost_bar =
        2 * outer_products(times(future, explained(b_ - lost_)), input_.cross_given_window);
    e_bar += older_bar;
    b_bar += 2 * (times(older_bar, times(b_, input_.older_given_window)) +
                  times(future, explained(lost_))) +
             inner_products(d_to_past_, lost_bar);
    d_bar += through_power(outer_products(lost_bar, b_) + 2 * times(input_power, older_));
  }
  e_bar = squarings_.adjoint_lyapunov(e_bar);
  const Matrix e_bar_d = 2 * times(e_bar, d_);
  const Matrix db_bar = times(e_bar_d, times(b_, input_.backward_cov));
  b_bar = squarings_.sum(Op::transposed, b_bar + inner_products(d_, db_bar), input_.backward,
                         Op::transposed);
  d_bar += times(e_bar_d, e_) + outer_products(db_bar + times(b_bar, input_.transition), b_);
  const Matrix c_bar =
      2 * times(times(e_bar, c_), input_.sensor_cov) + outer_products(b_bar, input_.observation);
  return {c_bar.topRows(states_), d_bar.topLeftCorner(states_, states_),
          n_bar.topLeftCorner(states_, states_)};
}

Matrix Covariances::stacked_map() const {
  Matrix map = input_.regress_on_window(times(d_to_past_, b_));
  Matrix response = c_;
  for (Index age = 0; age < input_.past; ++age, response = times(d_, response)) {
    map.middleCols(age * c_.cols(), c_.cols()) += response;
  }
  return map;
}

Matrix Covariances::stacked_noise_cov() const {
  Matrix cov = n_ + sandwich(d_to_past_, older_);
  linalg::mirror_lower(cov);
  return cov;
}

double Covariances::bits(const Matrix& signal, double scale) const {
  if (!is_valid()) return kNaN;
  if (signal.isZero(0)) return 0;
  Matrix scaled = scale * signal;
  return kBitsPerLog * linalg::log1p_determinant(scaled);
}

Matrix Covariances::shrinkage(const Matrix& signal, double scale) const {
  if (signal.isZero(0)) return identity();
  Matrix factor = identity() + scale * signal;
  if (!linalg::cholesky(factor)) return identity() * kNaN;
  Matrix root = identity();
  linalg::solve_triangular(linalg::Side::left, factor, Op::plain, root);
  return inner_products(root, root);
}

Matrix Covariances::inverse(const Matrix& signal, double scale, double weight) const {
  return weight * kBitsPerLog *
         inner_products(whitener_, times(shrinkage(signal, scale), whitener_));
}

Matrix Covariances::through_power(const Matrix& bar) const {
  const Index size = d_.rows();
  Matrix blocks = Matrix::Zero(2 * size, 2 * size);
  blocks.topLeftCorner(size, size) = blocks.bottomRightCorner(size, size) = d_.transpose();
  blocks.topRightCorner(size, size) = bar;
  return power(blocks, input_.past).topRightCorner(size, size);
}

}  // namespace gaussib::recursive
