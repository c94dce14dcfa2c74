// The discrete Lyapunov equation, and the spectral radius that decides whether it has a solution.
#pragma once

#include <cmath>

#include "gaussib/linalg/backend.hpp"
#include "gaussib/linalg/small.hpp"

#define GAUSSIB_KERNEL "gaussib/linalg/lyapunov.inl"
#include "gaussib/simd/each_target.hpp"

namespace gaussib::linalg {

/// Solves out = a out aᵀ + q for symmetric q. False if a is not stable.
[[nodiscard]] inline bool solve_lyapunov(const Matrix& a, const Matrix& q, View out) {
  using Flow = baseline::Flow<double>;
  Scratch work(a.size(), Flow::kMatrices);
  Flow flow = Flow::in(work.data(), a.rows());
  const double* transition = a.data();
  const double* covariance = q.data();
  flow.read(&transition, &covariance);
  const bool stable = flow.settle() == 0;
  out = ConstMatrixMap(flow.q.data, a.rows(), a.rows());
  return stable;
}

/// The limit of |aᵏ|^(1/k), by repeated squaring.
inline double spectral_radius(Matrix a) {
  double log_radius = 0;
  Matrix square(a.rows(), a.cols());
  for (int halvings = 0; halvings < 64; ++halvings) {
    const double norm = a.cwiseAbs().maxCoeff();
    if (norm == 0 || !std::isfinite(norm)) return norm == 0 ? 0 : kInfinity;
    log_radius += std::ldexp(std::log(norm), -halvings);
    a /= norm;
    multiply(a, Op::plain, a, Op::plain, square);
    a.swap(square);
  }
  return std::exp(log_radius);
}

}  // namespace gaussib::linalg
