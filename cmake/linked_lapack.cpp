// The target gaussib::lapack adds this file to a program, to hand the linked LAPACK to gaussib.
#include <gaussib/lapack.hpp>

namespace gaussib::lapack {

extern "C" {
Gemm dgemm_;
TwoMatrices dsymm_, dsyr2k_;
Syrk dsyrk_;
Triangular dtrsm_, dtrmm_;
Potrf dpotrf_;
Geqrt dgeqrt_;
Stedc dstedc_;

// Weak, since several parts of a program may hold this file. It runs before the program's own
// constructors, which may call gaussib.
[[gnu::weak, gnu::constructor(101)]] void gaussib_use_linked_lapack() {
  use({dgemm_, dsymm_, dsyr2k_, dsyrk_, dtrsm_, dtrmm_, dpotrf_, dgeqrt_, dstedc_});
}
}

}  // namespace gaussib::lapack
