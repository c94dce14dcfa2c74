// The exact rate and relevance of a recursive filter, and their gradients.
//
// The code T stacks the last `outputs` values of y[t] = C z[t] + D y[t-1] + ξ[t], and so follows
// the same recursion with C and D padded to a companion form. Against the input run backwards,
// x[t-1] = Aᵀ x[t] + w, it splits into three independent parts, T = B x[t] + e + n:
//
//   B = C H + D B Aᵀ
//   E = D E Dᵀ + (D B) Cov(w) (D B)ᵀ + C R Cᵀ    the covariance of e
//   N = D N Dᵀ + Cov(ξ)                          the covariance of n
//
// So Cov(T) = N + E + B Bᵀ and Cov(T | future) = N + E + B Λ Bᵀ, with nothing subtracted.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/log_determinant.hpp"
#include "recursive/powers.hpp"
#include "recursive/recursive_input.hpp"

namespace gaussib::recursive {

/// A filter, or a gradient with respect to one.
struct Coefficients {
  Matrix gain;       // C, states x channels
  Matrix feedback;   // D
  Matrix noise_cov;  // Cov(ξ)
};

/// A score that may hold more bits of rounding than this is not given.
inline constexpr double kMostRounding = 1e-4;

/// The weights of rate and relevance in a sum.
struct Weights {
  double rate;
  double relevance;
};

class Code {
 public:
  /// `input` must outlive the code. An unstable filter has NaN for its rate and relevance.
  Code(const Input& input, const Coefficients& filter, Index outputs)
      : input_(input),
        states_(filter.gain.rows()),
        c_(Matrix::Zero(states_ * outputs, filter.gain.cols())),
        d_(Matrix::Zero(c_.rows(), c_.rows())),
        n_(d_) {
    c_.topRows(states_) = filter.gain;
    d_.topLeftCorner(states_, states_) = filter.feedback;
    d_.diagonal(-states_).setOnes();
    n_.topLeftCorner(states_, states_) = filter.noise_cov;
    powers_ = Powers(d_);
    if (!powers_.is_stable()) return;
    n_ = powers_.lyapunov(n_);
    Matrix factor = n_;
    if (!linalg::cholesky(factor)) return;
    whitener_ = identity();
    linalg::solve_triangular(linalg::Side::left, factor, Op::plain, whitener_);

    b_ = powers_.sum(Op::plain, times(c_, input.observation), input.backward, Op::plain);
    e_ = powers_.lyapunov(sandwich(times(d_, b_), input.backward_cov) +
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

  bool is_valid() const { return total_.size() > 0; }

  /// In bits, for the same filter with its gain multiplied by √scale.
  double rate(double scale = 1) const { return bits(total_, scale) - bits(given_input_, scale); }
  double relevance(double scale = 1) const {
    return bits(total_, scale) - bits(given_future_, scale);
  }

  /// The derivatives of the two by log(scale).
  Weights slopes(double scale) const {
    const double total = shrinkage(total_, scale).trace();
    return {kBitsPerLog * (shrinkage(given_input_, scale).trace() - total),
            kBitsPerLog * (shrinkage(given_future_, scale).trace() - total)};
  }

  /// The scale that gives this rate, and whether one does: against a window the rate has a
  /// ceiling, and then a large scale stands in. Newton's method on log(scale), within a bracket.
  std::pair<double, bool> scale_for_rate(double target) const {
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

  /// About how many bits of the rate and relevance may be rounding.
  double rounding(double scale = 1) const {
    const double error = kEpsilon * scale * total_.trace();
    const double of_noise = kEpsilon * n_.diagonal().dot(whitener_.colwise().squaredNorm());
    if (input_.has_window()) return of_noise + error * shrinkage(given_input_, scale).trace();
    const double share = input_.given_future.trace() + input_.backward_cov.trace();
    return of_noise + error * (shrinkage(total_, scale).trace() +
                               std::min(share, 1.0) * shrinkage(given_future_, scale).trace());
  }

  /// The gradient of the weighted sum at a constant `scale`, through the adjoint of each equation.
  Coefficients gradient(Weights weights, double scale = 1) const {
    // The derivatives by the three covariances, then by their signal parts.
    Matrix total = inverse(total_, scale, weights.rate + weights.relevance);
    Matrix future = inverse(given_future_, scale, -weights.relevance);
    Matrix input = inverse(given_input_, scale, -weights.rate);
    const Matrix n_bar = powers_.adjoint_lyapunov(total + future + input);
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
    e_bar = powers_.adjoint_lyapunov(e_bar);
    const Matrix e_bar_d = 2 * times(e_bar, d_);
    const Matrix db_bar = times(e_bar_d, times(b_, input_.backward_cov));
    b_bar = powers_.sum(Op::transposed, b_bar + inner_products(d_, db_bar), input_.backward,
                        Op::transposed);
    d_bar += times(e_bar_d, e_) + outer_products(db_bar + times(b_bar, input_.transition), b_);
    const Matrix c_bar =
        2 * times(times(e_bar, c_), input_.sensor_cov) + outer_products(b_bar, input_.observation);
    return {c_bar.topRows(states_), d_bar.topLeftCorner(states_, states_),
            n_bar.topLeftCorner(states_, states_)};
  }

  /// H of E[T | window] = H (z[t], ..., z[t-past+1]). The input must have a window.
  Matrix stacked_map() const {
    Matrix map = input_.regress_on_window(times(d_to_past_, b_));
    Matrix response = c_;
    for (Index age = 0; age < input_.past; ++age, response = times(d_, response)) {
      map.middleCols(age * c_.cols(), c_.cols()) += response;
    }
    return map;
  }

  /// Cov(T | window)
  Matrix stacked_noise_cov() const {
    Matrix cov = n_ + sandwich(d_to_past_, older_);
    linalg::mirror_lower(cov);
    return cov;
  }

 private:
  static constexpr double kBitsPerLog = 0.5 / kLn2;

  Matrix identity() const { return Matrix::Identity(d_.rows(), d_.rows()); }

  /// rows (I - Λ)
  Matrix explained(const Matrix& rows) const { return rows - times(rows, input_.given_future); }

  double bits(const Matrix& signal, double scale) const {
    if (!is_valid()) return kNaN;
    if (signal.isZero(0)) return 0;
    Matrix scaled = scale * signal;
    return kBitsPerLog * linalg::log1p_determinant(scaled);
  }

  /// (I + scale signal)⁻¹
  Matrix shrinkage(const Matrix& signal, double scale) const {
    if (signal.isZero(0)) return identity();
    Matrix factor = identity() + scale * signal;
    if (!linalg::cholesky(factor)) return identity() * kNaN;
    Matrix root = identity();
    linalg::solve_triangular(linalg::Side::left, factor, Op::plain, root);
    return inner_products(root, root);
  }

  /// The derivative of weight ½ log₂ det by the covariance that has this whitened signal part.
  Matrix inverse(const Matrix& signal, double scale, double weight) const {
    return weight * kBitsPerLog *
           inner_products(whitener_, times(shrinkage(signal, scale), whitener_));
  }

  /// Turns a derivative by Dᵖ into one by D: the corner of a block matrix's power.
  Matrix through_power(const Matrix& bar) const {
    const Index size = d_.rows();
    Matrix blocks = Matrix::Zero(2 * size, 2 * size);
    blocks.topLeftCorner(size, size) = blocks.bottomRightCorner(size, size) = d_.transpose();
    blocks.topRightCorner(size, size) = bar;
    return power(blocks, input_.past).topRightCorner(size, size);
  }

  const Input& input_;
  Index states_;
  Matrix c_, d_, n_, b_, e_;
  Powers powers_;
  Matrix d_to_past_;  // Dᵖ
  Matrix older_;      // Cov(T[t-p] | window), less N
  Matrix lost_;       // Cov(T, x[t] | window)
  Matrix whitener_;   // N's inverse Cholesky factor

  // The three covariances of T, less N, in units of N.
  Matrix total_, given_input_, given_future_;
};

}  // namespace gaussib::recursive
