// Only compiled, as the peer of compile_gaussib.cpp.
#include <Eigen/Eigenvalues>

Eigen::Matrix2d filters(const Eigen::Matrix2d& conditional, const Eigen::Matrix2d& cov_x) {
  return Eigen::GeneralizedSelfAdjointEigenSolver<Eigen::Matrix2d>(conditional, cov_x)
      .eigenvectors();
}
