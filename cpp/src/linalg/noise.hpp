// Repeatable starting vectors for iterations.
#pragma once

#include <cstdint>

#include "runtime/matrix.hpp"

namespace gaussib::linalg {

/// Fills `out` with numbers in [-1, 1) that depend on `seed` alone, on every platform.
void fill_with_noise(View out, std::uint64_t seed = 1);

}  // namespace gaussib::linalg
