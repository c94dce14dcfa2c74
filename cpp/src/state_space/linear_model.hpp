// The checked matrices of a batch of state-space processes.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "linalg/lyapunov.hpp"
#include "linalg/orbit.hpp"
#include "state_space/lagged_moments.hpp"
#include "state_space/noise_root.hpp"
#include "state_space/parameters.hpp"
#include "state_space/triangular_form.hpp"

namespace gaussib {

struct DynamicsJob {
  Index states;
  const Stack& matrix;  // the transition or the drift
  const Stack& noise;
  const Stack* step;  // null in discrete time
  double* transition;
  double* process_cov;
  double* state_cov;
  bool* is_skewed;  // whether doubling lost digits
};

}  // namespace gaussib

#define GAUSSIB_KERNEL "state_space/dynamics.inl"
#include "runtime/each_target.hpp"

namespace gaussib {

/// A share of variance below which a covariance has lost digits that its root would keep.
inline constexpr double kClearShare = 1e-4;

/// cov = root rootᵀ, without the variables that are nearly combinations of the others. Returns how
/// many columns are not zero. `order` is room for an index per variable.
Index write_clear_root(const ConstView& cov, Index* order, View root);

/// That root, or nothing if it leaves a variable out.
std::optional<Matrix> clear_root(const ConstView& cov);

inline constexpr Index kFewStates = 12;

/// Small problems go one per SIMD lane.
inline bool suits_lanes(Index states, Index count) { return states <= kFewStates && count > 2; }

/// x[t+1] = A x[t] + η and z[t] = C x[t] + ε, with Cov η = Q, Cov ε = R and Cov x = P.
class LinearModel {
 public:
  /// With a `step`, `matrix` and `noise` are the drift and the diffusion in continuous time.
  LinearModel(const StackView& matrix, const StackView& noise, const StackView* step,
              const StackView& observation, const StackView& sensor_cov, Errors policy);

  /// Whether a problem's parameters were bad, which Errors::nan lets pass. Its P is then NaN.
  bool failed(Index problem) const { return std::isnan(*state_cov.data(problem)); }

  /// The coordinates to work in, or null if the given ones will do.
  const detail::TriangularForm* triangular_form(Index problem) const;

  /// Q = root rootᵀ
  Matrix process_root(Index problem) const;

  /// R = root rootᵀ
  Matrix sensor_root(Index problem) const;

  /// It refers to this model.
  LaggedMoments moments(Index problem) const;

  Errors errors;
  Shape shape;
  Index states;
  double precision;  // of the covariances' entries
  Sensor sensor;
  Stack transition;
  Stack process_cov;
  Stack state_cov;

 private:
  static Index square_size(const StackView& view, const char* name);

  double* make_room(Stack& stack) const;

  void write_all(const DynamicsJob& job);

  void settle_in_triangular_form(Index problem, std::mutex& mutex);

  // `step` has the transition's eigenvalues.
  void check(Index problem, const ConstView& step);

  [[noreturn]] void refuse_unstable(const ConstView& step) const;

  Stack matrices_;  // as given
  Stack noises_;
  Stack steps_;  // empty in discrete time
  std::map<Index, detail::TriangularForm> forms_;
};

}  // namespace gaussib
