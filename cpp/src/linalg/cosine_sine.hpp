// The angles between two subspaces, accurate for small angles as for nearly right ones.
#pragma once

#include <algorithm>

#include "linalg/products.hpp"
#include "linalg/small.hpp"
#include "linalg/symmetric_eigen.hpp"

#define GAUSSIB_KERNEL "linalg/cosine_sine.inl"
#include "runtime/each_target.hpp"

namespace gaussib::linalg {

struct Angles {
  Vector squared_cosines;  // descending
  Vector squared_sines;
  Matrix directions;  // as combinations of the first subspace's columns
};

/// Both arguments have orthonormal columns.
Angles principal_angles(const ConstView& first, const ConstView& second);

}  // namespace gaussib::linalg
