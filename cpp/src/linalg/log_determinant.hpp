// Log-determinants of the form that every information term takes.
#pragma once

#include <algorithm>
#include <cmath>

#include "linalg/backend.hpp"

namespace gaussib::linalg {

/// log det(I + s), accurate also when s is tiny. NaN unless I + s is positive definite.
/// The lower triangle of s is overwritten.
double log1p_determinant(View s);

}  // namespace gaussib::linalg
