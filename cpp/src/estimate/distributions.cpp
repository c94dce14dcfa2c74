#include "estimate/distributions.hpp"

#include <algorithm>
#include <cmath>

namespace gaussib::estimator {
namespace {

constexpr double kAsymptotic = 16;  // From here on, the series below are exact to 1e-12.

double digamma(double x) {
  double shift = 0;
  while (x < kAsymptotic) shift += 1 / x++;
  const double u = 1 / (x * x);
  return std::log(x) - 0.5 / x - u * (1.0 / 12 - u * (1.0 / 120 - u / 252)) - shift;
}

/// Γ(a + ½) / Γ(a). std::lgamma writes a global, so threads may not share it.
double gamma_ratio(double a) {
  double factor = 1;
  while (a < kAsymptotic) {
    factor *= a / (a + 0.5);
    ++a;
  }
  const double u = 1 / (a * a);
  return factor * std::sqrt(a) * std::exp((u * (1.0 / 192 - u / 640) - 1.0 / 8) / a);
}

/// The incomplete beta function I_x(a, b), over x^a (1 - x)^b / B(a, b), by its continued fraction
/// (DLMF 8.17.22) and Lentz's method. It converges fast for x < (a + 1) / (a + b + 2).
double beta_fraction(double x, double a, double b) {
  double value = 1;
  double forward = 1;
  double backward = 0;
  for (int step = 1; step < 1000; ++step) {
    const double m = std::floor(step / 2.0);
    const double term =
        x * (step % 2 == 0 ? m * (b - m) : -(a + m) * (a + b + m)) / ((a + step - 1) * (a + step));
    forward = 1 + term / forward;
    backward = 1 / (1 + term * backward);
    value *= forward * backward;
    if (std::abs(forward * backward - 1) < 1e-13) break;
  }
  return 1 / (a * value);
}

}  // namespace

double student_tail(double t, double degrees) {
  if (t < 0) return 1 - student_tail(-t, degrees);
  constexpr double kRootOfPi = 1.772453850905516;
  const double a = degrees / 2;
  const double x = degrees / (degrees + t * t);
  const double rest = 1 / (1 + degrees / (t * t));
  const double front = std::pow(x, a) * std::sqrt(rest) * gamma_ratio(a) / kRootOfPi;
  if (x < (a + 1) / (a + 2.5)) return front * beta_fraction(x, a, 0.5) / 2;
  return (1 - front * beta_fraction(rest, 0.5, a)) / 2;
}

double student_quantile(double chance, double degrees) {
  double low = 0;
  double high = 1;
  while (student_tail(high, degrees) > chance) high *= 2;
  for (int step = 0; step < 40; ++step) {
    const double middle = (low + high) / 2;
    (student_tail(middle, degrees) > chance ? low : high) = middle;
  }
  return high;
}

double independent_bias(Index k, Index n, Index m, double windows) {
  const auto term = [&](Index used) {
    return digamma(std::max(windows - static_cast<double>(used), 1.0) / 2);
  };
  double sum = 0;
  for (Index i = 1; i <= k; ++i) sum += term(i) - term(n + m - k + i);
  return sum / 2;
}

double fisher(double correlation) {
  return std::atanh(std::clamp(correlation, kEpsilon - 1, 1 - kEpsilon));
}

double fisher(const Mode& mode) {
  return std::asinh(mode.correlation / std::sqrt(std::max(mode.eigenvalue, kEpsilon)));
}

double nats_of(double square) {
  const double odds = std::sinh(std::sqrt(std::abs(square)));
  return std::copysign(std::log1p(odds * odds) / 2, square);
}

double nats_slope(double square) {
  const double z = std::sqrt(std::max(square, kEpsilon));
  return std::tanh(z) / (2 * z);
}

Mode mode_of_nats(double nats) { return {std::sqrt(-std::expm1(-2 * nats)), std::exp(-2 * nats)}; }

}  // namespace gaussib::estimator
