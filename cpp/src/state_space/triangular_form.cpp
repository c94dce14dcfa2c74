#include "state_space/triangular_form.hpp"

#include <Eigen/Eigenvalues>

namespace gaussib::detail {

std::optional<TriangularForm> TriangularForm::of(const ConstView& transition,
                                                 const ConstView& root) {
  using linalg::times;
  const Index n = transition.rows();
  const Vector units = rough_deviations(transition, root);
  if (!units.allFinite() || !(units.minCoeff() > 0)) return std::nullopt;
  const Eigen::RealSchur<Matrix> schur(
      Matrix(units.cwiseInverse().asDiagonal() * transition * units.asDiagonal()));
  if (schur.info() != Eigen::Success) return std::nullopt;
  TriangularForm form{schur.matrixU(), schur.matrixT(), {}, {}};
  for (Index i = 0; i + 1 < n; ++i) {
    if (form.transition(i + 1, i) != 0) form.level_diagonal(i);
  }
  form.process_root = linalg::inner_products(form.basis, units.cwiseInverse().asDiagonal() * root);
  form.basis = units.asDiagonal() * form.basis;

  using Propagator = baseline::Propagator<double>;
  Vector work(Propagator::kMatrices * n * n);
  Propagator propagator = Propagator::in(work.data(), n);
  const Matrix noise = linalg::outer_products(form.process_root, form.process_root);
  const std::array<const double*, 2> given = {form.transition.data(), noise.data()};
  propagator.read(given.data(), &given[1]);
  propagator.settle();
  form.state_cov = ConstMatrixMap(propagator.q.data, n, n);
  return form;
}

Vector TriangularForm::rough_deviations(const ConstView& transition, const ConstView& root) {
  Matrix kicks(root.cols(), 4);
  linalg::fill_with_noise(kicks);
  Matrix response = linalg::times(root, kicks);
  Vector largest = Vector::Zero(root.rows());
  for (Index step = 0; step < 4 * root.rows() + 64; ++step) {
    largest = largest.cwiseMax(response.cwiseAbs().rowwise().maxCoeff());
    response = linalg::times(transition, response);
  }
  return largest.unaryExpr([](double value) { return std::exp2(std::logb(value)); });
}

void TriangularForm::level_diagonal(Index i) {
  const double angle = 0.5 * std::atan2(transition(i + 1, i + 1) - transition(i, i),
                                        transition(i, i + 1) + transition(i + 1, i));
  const Eigen::JacobiRotation<double> turn(std::cos(angle), -std::sin(angle));
  transition.applyOnTheLeft(i, i + 1, turn.transpose());
  transition.applyOnTheRight(i, i + 1, turn);
  basis.applyOnTheRight(i, i + 1, turn);
}

}  // namespace gaussib::detail
