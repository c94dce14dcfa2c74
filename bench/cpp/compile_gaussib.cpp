// Only compiled, to time the headers beside compile_eigen.cpp.
#include <gaussib/gaussib.hpp>

Eigen::MatrixXd filters(const Eigen::MatrixXd& series) {
  gaussib::Moments moments(series.cols(), {8, 4, 1});
  moments.add(series);
  return moments.bottleneck().encoder(gaussib::Rate{2}).matrix();
}
