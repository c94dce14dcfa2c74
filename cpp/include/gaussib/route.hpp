// How a problem was solved. Every route gives the same answer, to rounding; they differ in cost.
#pragma once

#include <cstdint>

#include "gaussib/detail/export.hpp"

namespace gaussib {

/// A quick route declines a problem on which it could lose digits, and a slower one takes it over.
enum class Route : std::uint8_t {
  small,      ///< Covariances, by the kernel for small problems: in a batch, one per SIMD lane.
  dense,      ///< Covariances of any size and rank, by whitening and a full eigensolver.
  lanczos,    ///< The leading modes of large covariances, by block Lanczos.
  markov,     ///< A fully observed process, from one step of its dynamics.
  lanes,      ///< Small state-space processes in short windows, one per SIMD lane.
  stacked,    ///< A state-space process, from the covariances of its windows.
  doubling,   ///< A state-space process in any windows, by square-root doubling.
  toeplitz,   ///< The leading modes of a stationary process, with no stacked matrix.
  corrected,  ///< A recording's modes, corrected for its finite length.
  loaded,     ///< Read from a file or a pickle.
};

/// The route's name, as it is spelled above.
GAUSSIB_API const char* name_of(Route route);

}  // namespace gaussib
