// Reading and checking the parameters of a batch of processes.
#pragma once

#include <cmath>
#include <initializer_list>
#include <stdexcept>

#include "gaussib/processes/horizon.hpp"
#include "gaussib/support/stack.hpp"

namespace gaussib {

/// Copies an argument, and calls check(matrix) on each that is distinct, naming any that it
/// refuses.
template <class Check>
Stack checked_stack(const StackView& view, const Shape& batch, const Check& check) {
  const Shape distinct = view.distinct_shape();
  const double entries = static_cast<double>(view.rows * view.cols);
  require_memory(volume(distinct) * entries, "the batch of processes", "make it in parts");
  Stack stack = Stack::copy_of(view, batch, 0);
  for (Index i = 0; i < stack.count(); ++i) {
    try {
      check(stack.distinct(i));
    } catch (const std::invalid_argument& error) {
      refuse(problem_label(distinct, i), error.what());
    }
    if (i % 4096 == 4095) check_interrupt();
  }
  return stack;
}

inline Stack finite_stack(const StackView& view, const Shape& batch, const char* name) {
  return checked_stack(view, batch,
                       [&](const ConstMatrixMap& a) { linalg::require_finite(strided(a), name); });
}

inline double precision_of(const StackView& view) {
  return view.is_float ? linalg::kFloatEpsilon : kEpsilon;
}

inline Stack covariance_stack(const StackView& view, const Shape& batch, Index size,
                              const char* name) {
  if (view.rows != size || view.cols != size) {
    refuse(name, " must be ", size, " x ", size, "; found ", view.rows, " x ", view.cols);
  }
  return checked_stack(view, batch, [&](const ConstMatrixMap& cov) {
    const bool is_plain = cov.isDiagonal(0) && cov.allFinite() && cov.minCoeff() >= 0;
    if (!is_plain) covariance_root(cov, name, precision_of(view));
  });
}

inline Stack positive_stack(const StackView& view, const Shape& batch, const char* name) {
  return checked_stack(view, batch, [&](const ConstMatrixMap& value) {
    if (value(0, 0) > 0 && std::isfinite(value(0, 0))) return;
    refuse(name, " must be positive and finite; found ", value(0, 0));
  });
}

/// The shape that the views broadcast to. Null ones are skipped.
inline Shape common_shape(std::initializer_list<const StackView*> views) {
  Shape common;
  for (const StackView* view : views) {
    if (view != nullptr) common = broadcast(common, view->shape, "the parameters");
  }
  return common;
}

/// z = C x + ε. An empty `observation` stands for the identity, an empty `sensor_cov` for zero.
struct Sensor {
  Stack observation;
  Stack cov;

  Sensor(StackView weights, StackView noise, Index hidden, const Shape& batch) {
    const Matrix identity = Matrix::Identity(is_absent(weights) ? hidden : 0, hidden);
    if (is_absent(weights)) weights = StackView::of(identity);
    if (weights.cols != hidden || weights.rows == 0) {
      refuse("observation must have rows of ", hidden,
             " weights, one for each hidden variable; found ", weights.rows, " x ", weights.cols);
    }
    const Matrix zero = Matrix::Zero(weights.rows, weights.rows);
    observation = finite_stack(weights, batch, "observation");
    cov = covariance_stack(is_absent(noise) ? StackView::of(zero) : noise, batch, weights.rows,
                           "sensor_cov");
  }

  Index channels() const { return observation.view().rows; }

  /// Whether z = x in every problem.
  bool is_perfect() const {
    bool perfect = channels() == observation.view().cols;
    for (Index i = 0; perfect && i < observation.count(); ++i) {
      perfect = observation.distinct(i).isIdentity(0);
    }
    for (Index i = 0; perfect && i < cov.count(); ++i) perfect = cov.distinct(i).isZero(0);
    return perfect;
  }

 private:
  static bool is_absent(const StackView& view) { return view.rows == 0 && view.cols == 0; }
};

}  // namespace gaussib
