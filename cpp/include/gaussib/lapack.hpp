// Handing large matrices to a BLAS and LAPACK. Linking the CMake target gaussib::lapack does all
// of this; without it, gaussib's own kernels and Eigen do the work.
#pragma once

#include "gaussib/detail/export.hpp"

namespace gaussib::lapack {

/// Fortran's arguments, each by address: a letter, a 32-bit size, and numbers to read or to write.
using Flag = const char*;
using Size = const int*;
using In = const double*;
using Out = double*;

/// The signatures of the routines.
using Gemm = void(Flag, Flag, Size, Size, Size, In, In, Size, In, Size, In, Out, Size);
using TwoMatrices = void(Flag, Flag, Size, Size, In, In, Size, In, Size, In, Out, Size);
using Syrk = void(Flag, Flag, Size, Size, In, In, Size, In, Out, Size);
using Triangular = void(Flag, Flag, Flag, Flag, Size, Size, In, In, Size, Out, Size);
using Potrf = void(Flag, Size, Out, Size, int*);
using Geqrt = void(Size, Size, Size, Out, Size, Out, Size, Out, int*);
using Stedc = void(Flag, Size, Out, Out, Out, Size, Out, Size, int*, Size, int*);

/// Every routine that gaussib calls.
struct Routines {
  Gemm* dgemm;
  TwoMatrices* dsymm;
  TwoMatrices* dsyr2k;
  Syrk* dsyrk;
  Triangular* dtrsm;
  Triangular* dtrmm;
  Potrf* dpotrf;
  Geqrt* dgeqrt;
  Stedc* dstedc;
};

/// Uses these routines from now on, or none if they are all null. No other thread may be in gaussib
/// meanwhile. `library` is a handle from dlopen under which the BLAS's thread controls are found;
/// null looks in the whole program.
GAUSSIB_API void use(const Routines& routines, void* library = nullptr);

/// Whether a BLAS and LAPACK are in use.
GAUSSIB_API bool is_present();

}  // namespace gaussib::lapack
