// Another file of the same program, under -ffast-math. It holds its own copies of inline functions
// that the library and transcript.cpp use too.
#include <algorithm>
#include <cmath>
#include <gaussib/gaussib.hpp>

double neighbour(const Eigen::MatrixXd& a, const Eigen::Matrix2d& small) {
  const auto ib = gaussib::solve(small, small, small);
  const gaussib::Curve curve = gaussib::solve(a, a, a).curve(gaussib::Axis::rate, a.col(0));
  const bool is_sound = a.allFinite() && !a.hasNaN() && std::isfinite(a.sum()) &&
                        !std::isnan(a.norm()) && !std::isinf(a.maxCoeff());
  return is_sound ? std::max(curve.rate[0], ib.encoder(gaussib::Rate{1}).relevance()) : 0;
}
