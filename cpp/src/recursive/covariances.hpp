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
#include "linalg/squarings.hpp"
#include "recursive/input.hpp"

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

/// The three covariances of a filter's code: alone, given the input and given the future.
class Covariances {
 public:
  /// `input` must outlive this. An unstable filter has NaN for its rate and relevance.
  Covariances(const Input& input, const Coefficients& filter, Index outputs);

  bool is_valid() const { return total_.size() > 0; }

  /// In bits, for the same filter with its gain multiplied by √scale.
  double rate(double scale = 1) const { return bits(total_, scale) - bits(given_input_, scale); }
  double relevance(double scale = 1) const;

  /// The derivatives of the two by log(scale).
  Weights slopes(double scale) const;

  /// The scale that gives this rate, and whether one does: against a window the rate has a
  /// ceiling, and then a large scale stands in. Newton's method on log(scale), within a bracket.
  std::pair<double, bool> scale_for_rate(double target) const;

  /// About how many bits of the rate and relevance may be rounding.
  double rounding(double scale = 1) const;

  /// The gradient of the weighted sum at a constant `scale`, through the adjoint of each equation.
  Coefficients gradient(Weights weights, double scale = 1) const;

  /// H of E[T | window] = H (z[t], ..., z[t-past+1]). The input must have a window.
  Matrix stacked_map() const;

  /// Cov(T | window)
  Matrix stacked_noise_cov() const;

 private:
  static constexpr double kBitsPerLog = 0.5 / kLn2;

  Matrix identity() const { return Matrix::Identity(d_.rows(), d_.rows()); }

  /// rows (I - Λ)
  Matrix explained(const Matrix& rows) const { return rows - times(rows, input_.given_future); }

  double bits(const Matrix& signal, double scale) const;

  /// (I + scale signal)⁻¹
  Matrix shrinkage(const Matrix& signal, double scale) const;

  /// The derivative of weight ½ log₂ det by the covariance that has this whitened signal part.
  Matrix inverse(const Matrix& signal, double scale, double weight) const;

  /// Turns a derivative by Dᵖ into one by D: the corner of a block matrix's power.
  Matrix through_power(const Matrix& bar) const;

  const Input& input_;
  Index states_;
  Matrix c_, d_, n_, b_, e_;
  Squarings squarings_;
  Matrix d_to_past_;  // Dᵖ
  Matrix older_;      // Cov(T[t-p] | window), less N
  Matrix lost_;       // Cov(T, x[t] | window)
  Matrix whitener_;   // N's inverse Cholesky factor

  // The three covariances of T, less N, in units of N.
  Matrix total_, given_input_, given_future_;
};

}  // namespace gaussib::recursive
