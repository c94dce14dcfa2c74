// Reading and checking the parameters of a batch of processes.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <initializer_list>
#include <stdexcept>

#include "runtime/stack.hpp"
#include "state_space/horizon.hpp"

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

  parallel_for(stack.count(), chunk, 0, [&](Index begin, Index end) {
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

Stack finite_stack(const StackView& view, const Shape& batch, const char* name, Errors errors);

Stack covariance_stack(const StackView& view, const Shape& batch, Index size, const char* name,
                       Errors errors);

void require_numbers(const StackView& view, const char* name);

Stack positive_stack(const StackView& view, const Shape& batch, const char* name,
                     Errors errors = Errors::raise);

/// The shape that the views broadcast to. Null ones are skipped.
Shape common_shape(std::initializer_list<const StackView*> views);

/// z = C x + ε. An empty `observation` stands for the identity, an empty `sensor_cov` for zero.
struct Sensor {
  Stack observation;
  Stack cov;

  Sensor(StackView weights, StackView noise, Index hidden, const Shape& batch, Errors errors);

  Index channels() const { return observation.view().rows; }

  /// Whether z = x in every problem.
  bool is_perfect() const;

 private:
  static bool is_absent(const StackView& view) { return view.rows == 0 && view.cols == 0; }
};

}  // namespace gaussib
