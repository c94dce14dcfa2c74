// Reading and checking the parameters of a batch of processes.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <initializer_list>
#include <stdexcept>

#include "state_space/horizon.hpp"
#include "runtime/stack.hpp"

namespace gaussib {

/// Copies an argument, and calls check(matrix) on each distinct matrix, naming any that it refuses.
/// Under Errors::nan, those become NaN.
template <class Check>
Stack checked_stack(const StackView& view, const Shape& batch, Errors errors, const Check& check) {
  const Shape distinct = view.distinct_shape();
  const auto entries = static_cast<double>(view.rows * view.cols);
  require_memory(volume(distinct) * entries, "the batch of processes", "make it in parts");
  Stack stack(view, batch);
  const Index chunk = chunk_size(2 + entries);
  const lapack::SerialBlas serial(stack.count() > chunk);
  parallel_for(stack.count(), chunk, serial.callers(0), [&](Index begin, Index end) {
    stack.fill(view, begin, end);
    for (Index i = begin; i < end; ++i) {
      try {
        check(stack.distinct(i));
      } catch (const std::invalid_argument& error) {
        if (errors == Errors::raise) refuse(problem_label(distinct, i), error.what());
        const Index size = view.rows * view.cols;
        std::fill_n(stack.data(0) + i * size, size, kNaN);
      }
    }
  });
  return stack;
}

inline Stack finite_stack(const StackView& view, const Shape& batch, const char* name,
                          Errors errors) {
  return checked_stack(view, batch, errors,
                       [&](const ConstMatrixMap& a) { linalg::require_finite(strided(a), name); });
}

inline double precision_of(const StackView& view) {
  return view.is_float ? linalg::kFloatEpsilon : kEpsilon;
}

/// A quick test that passes most small covariances: the symmetric ones that are definite but for
/// variables that are exactly constant.
inline bool is_clearly_covariance(const ConstMatrixMap& cov) {
  constexpr Index kLargest = 16;
  const Index n = cov.rows();
  if (n > kLargest) return false;
  std::array<double, kLargest * kLargest> numbers;
  const baseline::Grid<double> rest{numbers.data(), n};
  for (Index j = 0; j < n; ++j) {
    for (Index i = j; i < n; ++i) {
      if (cov(i, j) != cov(j, i) || !std::isfinite(cov(i, j))) return false;
      rest(i, j) = cov(i, j);
    }
  }
  for (Index j = 0; j < n; ++j) {
    if (!(rest(j, j) >= 0)) return false;
    for (Index k = j + 1; k < n; ++k) {
      if (rest(k, j) == 0) continue;
      const double weight = rest(k, j) / rest(j, j);
      for (Index i = k; i < n; ++i) rest(i, k) -= weight * rest(i, j);
    }
  }
  return true;
}

inline Stack covariance_stack(const StackView& view, const Shape& batch, Index size,
                              const char* name, Errors errors) {
  if (view.rows != size || view.cols != size) {
    refuse(name, " must be ", size, " x ", size, "; found ", view.rows, " x ", view.cols);
  }
  return checked_stack(view, batch, errors, [&](const ConstMatrixMap& cov) {
    if (!is_clearly_covariance(cov)) covariance_root(cov, name, precision_of(view));
  });
}

inline void require_numbers(const StackView& view, const char* name) {
  if (view.rows == 1 && view.cols == 1) return;
  refuse(name, " must hold 1 x 1 matrices; found ", view.rows, " x ", view.cols);
}

inline Stack positive_stack(const StackView& view, const Shape& batch, const char* name,
                            Errors errors = Errors::raise) {
  require_numbers(view, name);
  return checked_stack(view, batch, errors, [&](const ConstMatrixMap& value) {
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

  Sensor(StackView weights, StackView noise, Index hidden, const Shape& batch, Errors errors) {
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
