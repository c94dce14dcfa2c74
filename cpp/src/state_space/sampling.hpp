// Random numbers for sample paths, and the paths of state-space processes.
#pragma once

#include <algorithm>
#include <functional>
#include <random>

#include "state_space/stretch.hpp"

namespace gaussib {

/// Returns rows x cols independent standard normal numbers.
using Normals = std::function<Matrix(Index rows, Index cols)>;

/// Draws from a standard random engine, which must outlive the result.
template <class Engine>
Normals normals_from(Engine& engine) {
  return [&engine](Index rows, Index cols) {
    std::normal_distribution<double> normal;
    Matrix out(rows, cols);
    for (double& entry : out.reshaped()) entry = normal(engine);
    return out;
  };
}

/// Room for a path, channels x length.
Matrix empty_path(Index channels, Index length);

namespace detail {

/// A run of samples from the state before it and its unit noises e: the samples are
/// seen [state; e], and the state after it is carry state + inlet e.
struct Run {
  Matrix carry;
  Matrix inlet;
  Matrix seen;

  Run twice() const;
};

}  // namespace detail

/// Fills `out`, channels x length, with a path that starts in the stationary state. The state is
/// followed only from run to run, so that matrix products do most of the work.
void draw_path(const LinearModel& model, Index problem, const Normals& normals, MatrixMap out);

}  // namespace gaussib
