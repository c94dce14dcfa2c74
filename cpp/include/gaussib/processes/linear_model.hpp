// The checked matrices of a batch of state-space processes.
#pragma once

#include <algorithm>
#include <cmath>

#include "gaussib/linalg/lyapunov.hpp"
#include "gaussib/processes/lagged_moments.hpp"
#include "gaussib/processes/parameters.hpp"

namespace gaussib {

struct DynamicsJob {
  Index states;
  const Stack& matrix;  // the transition or the drift
  const Stack& noise;
  const Stack* step;  // null in discrete time
  double* transition;
  double* process_cov;
  double* state_cov;
};

}  // namespace gaussib

#define GAUSSIB_KERNEL "gaussib/processes/dynamics.inl"
#include "gaussib/simd/each_target.hpp"

namespace gaussib {

/// Small problems go one per SIMD lane.
inline bool suits_lanes(Index states, Index count) { return states <= 12 && count > 2; }

/// x[t+1] = A x[t] + η and z[t] = C x[t] + ε, with Cov η = Q, Cov ε = R and Cov x = P.
class LinearModel {
 public:
  /// With a `step`, `matrix` and `noise` are the drift and the diffusion in continuous time.
  LinearModel(const StackView& matrix, const StackView& noise, const StackView* step,
              const StackView& observation, const StackView& sensor_cov)
      : shape(common_shape({&matrix, &noise, step, &observation, &sensor_cov})),
        states(square_size(matrix, step != nullptr ? "drift" : "transition")),
        precision(std::max(precision_of(noise), precision_of(sensor_cov))),
        sensor(observation, sensor_cov, states, shape) {
    const bool continuous = step != nullptr;
    const Stack matrices = finite_stack(matrix, shape, continuous ? "drift" : "transition");
    const Stack noises =
        covariance_stack(noise, shape, states, continuous ? "diffusion_cov" : "process_cov");
    const Stack steps = continuous ? positive_stack(*step, shape, "dt") : Stack();
    require_memory(3 * volume(shape) * static_cast<double>(states * states),
                   "the batch of processes", "make it in parts");
    write_all({states, matrices, noises, continuous ? &steps : nullptr, make_room(transition),
               make_room(process_cov), make_room(state_cov)});
  }

  /// It refers to this model.
  LaggedMoments moments(Index problem) const {
    const auto hidden = [this, problem](const Matrix& a, const Matrix& b, Index first,
                                        Index count) {
      Matrix now = linalg::outer_products(state_cov[problem], b);
      for (Matrix power; first > 0; first /= 2) {
        power = power.size() == 0 ? Matrix(transition[problem]) : linalg::times(power, power);
        if (first % 2 == 1) now = linalg::times(power, now);
      }
      Matrix out(a.rows(), count * b.rows());
      Matrix next(states, b.rows());
      for (Index k = 0; k < count; ++k) {
        using linalg::Op;
        linalg::multiply(a, Op::plain, now, Op::plain, out.middleCols(k * b.rows(), b.rows()));
        linalg::multiply(transition[problem], Op::plain, now, Op::plain, next);
        now = (next.array().abs() < 1e-250).select(0, next);  // Subnormal numbers are slow.
      }
      return out;
    };
    return {hidden, sensor.observation[problem], sensor.cov[problem]};
  }

  Shape shape;
  Index states;
  double precision;  // of the covariances' entries
  Sensor sensor;
  Stack transition;
  Stack process_cov;
  Stack state_cov;

 private:
  static Index square_size(const StackView& view, const char* name) {
    if (view.rows != view.cols || view.rows == 0) {
      refuse(name, " must be square and not empty; found ", view.rows, " x ", view.cols);
    }
    require_memory(16 * std::pow(static_cast<double>(view.rows), 2), name, "use fewer states");
    return view.rows;
  }

  double* make_room(Stack& stack) const {
    stack = Stack(StackView::packed(nullptr, states, states, shape), shape);
    return const_cast<double*>(stack.distinct(0).data());
  }

  void write_all(const DynamicsJob& job) const {
    const Index count = count_of(shape);
    const bool in_lanes = suits_lanes(states, count);
    const auto write =
        in_lanes ? GAUSSIB_DISPATCH(write_dynamics_in_lanes) : baseline::write_dynamics<double, 0>;
    const Index chunk =
        round_up(chunk_size(3 * std::pow(static_cast<double>(states), 3)), simd::kMaxWidth);
    const lapack::SerialBlas serial(!in_lanes && (count > chunk || states < 160));
    parallel_for(count, chunk, in_lanes ? 0 : serial.callers(0), [&](Index begin, Index end) {
      Buffer<> work(baseline::dynamics_work(states) * (in_lanes ? simd::kMaxWidth : 1));
      const Index unstable = write(job, begin, end, work.data());
      if (unstable == end) return;
      refuse(
          problem_label(shape, unstable),
          job.step != nullptr
              ? "every eigenvalue of drift must have a negative real part; the transition over dt"
              : "transition",
          " has spectral radius ", linalg::spectral_radius(transition[unstable]),
          ", but a stationary process with finite variances needs less than 1");
    });
  }
};

}  // namespace gaussib
