#include "state_space/parameters.hpp"

namespace gaussib {

Stack finite_stack(const StackView& view, const Shape& batch, const char* name, Errors errors) {
  return checked_stack(view, batch, errors,
                       [&](const ConstMatrixMap& a) { linalg::require_finite(strided(a), name); });
}

namespace {

/// A quick test that passes most small covariances: the symmetric ones that are definite but for
/// variables that are exactly constant.
bool is_clearly_covariance(const ConstMatrixMap& cov) {
  constexpr Index kLargest = 16;
  const Index n = cov.rows();
  if (n > kLargest) return false;
  if (cov != cov.transpose() || !cov.allFinite()) return false;
  Scratch factor(n, n);
  factor = cov;
  for (Index j = 0; j < n; ++j) {
    if (cov.col(j).isZero(0)) factor(j, j) = 1;
  }
  return linalg::cholesky(factor);
}

}  // namespace

Stack covariance_stack(const StackView& view, const Shape& batch, Index size, const char* name,
                       Errors errors) {
  if (view.rows != size || view.cols != size) {
    refuse(name, " must be ", size, " x ", size, "; found ", view.rows, " x ", view.cols);
  }
  return checked_stack(view, batch, errors, [&](const ConstMatrixMap& cov) {
    if (!is_clearly_covariance(cov)) covariance_root(cov, name, precision_of(view));
  });
}

void require_numbers(const StackView& view, const char* name) {
  if (view.rows == 1 && view.cols == 1) return;
  refuse(name, " must hold 1 x 1 matrices; found ", view.rows, " x ", view.cols);
}

Stack positive_stack(const StackView& view, const Shape& batch, const char* name, Errors errors) {
  require_numbers(view, name);
  return checked_stack(view, batch, errors, [&](const ConstMatrixMap& value) {
    if (value(0, 0) > 0 && std::isfinite(value(0, 0))) return;
    refuse(name, " must be positive and finite; found ", value(0, 0));
  });
}

Shape common_shape(std::initializer_list<const StackView*> views) {
  Shape common;
  for (const StackView* view : views) {
    if (view != nullptr) common = broadcast(common, view->shape, "the parameters");
  }
  return common;
}

Sensor::Sensor(StackView weights, StackView noise, Index hidden, const Shape& batch,
               Errors errors) {
  const Matrix identity = Matrix::Identity(is_absent(weights) ? hidden : 0, hidden);
  if (is_absent(weights)) weights = StackView::of(identity);
  if (weights.cols != hidden || weights.rows == 0) {
    refuse("observation must have rows of ", hidden,
           " weights, one for each hidden variable; found ", weights.rows, " x ", weights.cols);
  }
  const Matrix zero = Matrix::Zero(weights.rows, weights.rows);
  observation = finite_stack(weights, batch, "observation", errors);
  cov = covariance_stack(is_absent(noise) ? StackView::of(zero) : noise, batch, weights.rows,
                         "sensor_cov", errors);
}

bool Sensor::is_perfect() const {
  bool perfect = channels() == observation.view().cols;
  for (Index i = 0; perfect && i < observation.count(); ++i) {
    perfect = observation.distinct(i).isIdentity(0);
  }
  for (Index i = 0; perfect && i < cov.count(); ++i) perfect = cov.distinct(i).isZero(0);
  return perfect;
}

}  // namespace gaussib
