// The solver for small problems, and the careful route for those that it declines.
#pragma once

#include <cstdint>
#include <type_traits>

#include "dense/dense.hpp"

namespace gaussib {

enum class SmallOutcome : std::uint8_t { solved, unsure, impossible };

struct SmallTolerances {
  double rounding;
  double float_rounding;  // for a problem that may have passed through float32
  double asymmetry;

  SmallTolerances(Index size, double precision)
      : rounding(Tolerance(size, precision).rounding),
        float_rounding(Tolerance(size, std::max(precision, kFloatEpsilon)).rounding),
        asymmetry(Tolerance(size, precision).asymmetry) {}
};

/// Where the modes of consecutive problems are written.
struct ModeArrays {
  double* correlations;
  double* eigenvalues;
  double* vectors;

  ModeArrays from(Index problem, Index size_x, Index modes) const {
    const Index first = problem * modes;
    return {correlations + first, eigenvalues + first, vectors + first * size_x};
  }
};

/// Copies one problem's modes, padded with empty ones to `modes`.
void copy_modes(const Source& source, Index modes, const ModeArrays& out);

}  // namespace gaussib

#define GAUSSIB_KERNEL "dense/small.inl"
#include "runtime/each_target.hpp"
