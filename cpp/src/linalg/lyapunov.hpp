// The discrete Lyapunov equation, and the spectral radius that decides whether it has a solution.
#pragma once

#include <cmath>

#include "linalg/backend.hpp"
#include "linalg/small.hpp"
#include "runtime/parallel.hpp"

#define GAUSSIB_KERNEL "linalg/lyapunov.inl"
#include "runtime/each_target.hpp"

namespace gaussib::linalg {

/// The limit of |aᵏ|^(1/k), by repeated squaring.
double spectral_radius(Matrix a);

}  // namespace gaussib::linalg
