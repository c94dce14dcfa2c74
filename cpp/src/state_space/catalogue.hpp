// Ready-made state-space processes. In the batch forms, each number is a stack of 1 x 1 matrices.
#pragma once

#include <cmath>
#include <cstdint>
#include <utility>

#include "state_space/state_space.hpp"

namespace gaussib {

/// What is measured of an oscillator.
enum class Observe : std::uint8_t { state, position };

namespace detail {

inline StackView number(const double& value) { return StackView::packed(&value, 1, 1, {}); }

/// A square matrix for each distinct pair of two positive parameters, from write(a, b, out).
class Parametrised {
 public:
  template <class Write>
  Parametrised(const StackView& a, const char* a_name, const StackView& b, const char* b_name,
               Index size, const Write& write)
      : size_(size), full_(common_shape({&a, &b})) {
    shape_ = broadcast(a.distinct_shape(), b.distinct_shape(), "the parameters");
    require_memory(2 * volume(shape_) * static_cast<double>(size * size), "the batch of processes",
                   "make it in parts");
    const Stack first = positive_stack(a, shape_, a_name);
    const Stack second = positive_stack(b, shape_, b_name);
    values_ = Buffer<>(size * size * count_of(shape_));
    parallel_for(count_of(shape_), chunk_size(5), 0, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) {
        write(*first.data(i), *second.data(i), MatrixMap(&values_[i * size * size], size, size));
      }
    });
  }

  StackView view() const;

 private:
  Index size_;
  Shape full_;
  Shape shape_;
  Buffer<> values_;
};

/// Each variance times the identity, stored in `values`.
StackView sensor_noise(const StackView& variance, Index channels, Matrix& values);

}  // namespace detail

StateSpace oscillators(const StackView& damping, const StackView& dt, const StackView& frequency,
                       Observe observe, const StackView& sensor_var);

/// x″ + 2 damping frequency x′ + frequency² x = white noise, with Var x = 1. The state is (x, x′).
StateSpace oscillator(double damping, double dt, double frequency = 1,
                      Observe observe = Observe::state, double sensor_var = 0);

StateSpace ornstein_uhlenbecks(const StackView& timescale, const StackView& dt,
                               const StackView& variance, const StackView& sensor_var);

/// The process whose autocovariance is variance exp(-|t| / timescale).
StateSpace ornstein_uhlenbeck(double timescale, double dt, double variance = 1,
                              double sensor_var = 0);

StateSpace autoregressions(const StackView& coefficients, const StackView& noise_cov,
                           const StackView& sensor_cov, Errors errors = Errors::raise);

/// s[t] = A₁ s[t-1] + ... + Aₚ s[t-p] + noise, with coefficients = [A₁ ... Aₚ]. The state is the
/// last p values, newest first.
StateSpace autoregression(const ConstView& coefficients, const ConstView& noise_cov,
                          const ConstView& sensor_cov = Matrix());

}  // namespace gaussib
