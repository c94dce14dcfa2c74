// Paths of a batch of state-space processes. For short paths of small ones, setting up the runs of
// draw_path would take far longer than following the recursion.
#pragma once

#include <algorithm>

#include "state_space/sampling.hpp"

namespace gaussib {
/// Writes a path of every problem, each channels x length, one after another.
void draw_paths(const LinearModel& model, Index length, const Normals& normals, double* out);

}  // namespace gaussib
