#include "linalg/lyapunov.hpp"

namespace gaussib::linalg {

double spectral_radius(Matrix a) {
  double log_radius = 0;
  Matrix square(a.rows(), a.cols());
  for (int halvings = 0; halvings < 64; ++halvings) {
    const double norm = a.cwiseAbs().maxCoeff();
    if (norm == 0 || !std::isfinite(norm)) return norm == 0 ? 0 : kInfinity;
    log_radius += std::ldexp(std::log(norm), -halvings);
    a /= norm;
    multiply(a, Op::plain, a, Op::plain, square);
    a.swap(square);
    if (a.rows() > 256) check_interrupt();
  }
  return std::exp(log_radius);
}

}  // namespace gaussib::linalg
