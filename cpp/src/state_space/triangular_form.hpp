// A process in coordinates in which its transition is block triangular. Squaring a matrix that is
// far from normal, such as that of a smooth autoregression, moves its eigenvalues, even out of the
// unit circle. A triangular matrix keeps them on its diagonal.
#pragma once

#include <array>
#include <cmath>
#include <optional>

#include "linalg/lyapunov.hpp"
#include "linalg/noise.hpp"
#include "linalg/products.hpp"

namespace gaussib::detail {

/// The given state is `basis` times this one.
struct TriangularForm {
  Matrix basis;
  Matrix transition;
  Matrix process_root;
  Matrix state_cov;  // Its first entry is NaN if the process is not stable.

  /// Nothing if some state never varies.
  static std::optional<TriangularForm> of(const ConstView& transition, const ConstView& root);

 private:
  // Powers of two near the states' responses to a few kicks, so that their units do not matter.
  static Vector rough_deviations(const ConstView& transition, const ConstView& root);

  // Turns the 2 x 2 block of a complex pair until its diagonal entries are equal. It is then a
  // rotation but for the units of its two states.
  void level_diagonal(Index i);
};

}  // namespace gaussib::detail
