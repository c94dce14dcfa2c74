// Random numbers for sample paths, and the paths of state-space processes.
#pragma once

#include <algorithm>
#include <functional>

#include "state_space/doubling.hpp"

namespace gaussib {

/// Returns rows x cols independent standard normal numbers.
using Normals = std::function<Matrix(Index rows, Index cols)>;

/// Draws from a caller's engine.
Normals as_normals(detail::Noise noise);

/// Room for a path, channels x length.
Matrix empty_path(Index channels, Index length);

/// Fills `out`, channels x length, with a path that starts in the stationary state. The state is
/// followed only from run to run, so that matrix products do most of the work.
void draw_path(const LinearModel& model, Index problem, const Normals& normals, MatrixMap out);

}  // namespace gaussib
