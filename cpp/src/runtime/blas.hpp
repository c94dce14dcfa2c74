// The BLAS and LAPACK in use, and the controls of their threads.
#pragma once

#include "gaussib/lapack.hpp"

namespace gaussib::lapack {

/// All null if there is none.
const Routines& routines();

/// Whether a BLAS is in use that cannot be kept from starting threads of its own.
bool runs_own_threads();

/// The two halves of SerialBlas. The first returns what the second needs.
int hold_threads();
void release_threads(int setting);

}  // namespace gaussib::lapack
