// The BLAS and LAPACK routines that the library calls, with 32-bit sizes.
//
// GAUSSIB_LAPACK_LINKED binds them to a linked library. GAUSSIB_LAPACK_LOADED leaves it to the
// program to fill `lapack::routines` before any other call. With neither, Eigen does their work.
#pragma once

#include <mutex>

#if defined(GAUSSIB_LAPACK_LINKED) || defined(GAUSSIB_LAPACK_LOADED)
#define GAUSSIB_HAS_LAPACK
#endif

namespace gaussib::lapack {

#ifdef GAUSSIB_HAS_LAPACK
inline constexpr bool kIsPresent = true;
#else
inline constexpr bool kIsPresent = false;
#endif

using Flag = const char*;
using Size = const int*;
using In = const double*;
using Out = double*;

using Gemm = void(Flag, Flag, Size, Size, Size, In, In, Size, In, Size, In, Out, Size);
using TwoMatrices = void(Flag, Flag, Size, Size, In, In, Size, In, Size, In, Out, Size);
using Syrk = void(Flag, Flag, Size, Size, In, In, Size, In, Out, Size);
using Triangular = void(Flag, Flag, Flag, Flag, Size, Size, In, In, Size, Out, Size);
using Potrf = void(Flag, Size, Out, Size, int*);
using Geqrt = void(Size, Size, Size, Out, Size, Out, Size, Out, int*);
using Stedc = void(Flag, Size, Out, Out, Out, Size, Out, Size, int*, Size, int*);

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

#ifdef GAUSSIB_LAPACK_LINKED
extern "C" {
Gemm dgemm_;
TwoMatrices dsymm_, dsyr2k_;
Syrk dsyrk_;
Triangular dtrsm_, dtrmm_;
Potrf dpotrf_;
Geqrt dgeqrt_;
Stedc dstedc_;
}
inline Routines routines = {dgemm_, dsymm_,  dsyr2k_, dsyrk_, dtrsm_,
                            dtrmm_, dpotrf_, dgeqrt_, dstedc_};
#else
inline Routines routines = {};
#endif

/// The BLAS's own thread controls, if it has any. A program may supply them.
struct ThreadControl {
  int (*get)() = nullptr;
  void (*set)(int) = nullptr;
};

#if defined(GAUSSIB_LAPACK_LINKED) && defined(__ELF__)
extern "C" {  // Null under any other BLAS.
[[gnu::weak]] int openblas_get_num_threads();
[[gnu::weak]] void openblas_set_num_threads(int);
}
inline ThreadControl thread_control{openblas_get_num_threads, openblas_set_num_threads};
#else
inline ThreadControl thread_control;
#endif

/// While one is alive and `wanted`, the BLAS runs on its caller's thread alone, if it can be told.
class SerialBlas {
 public:
  explicit SerialBlas(bool wanted = true) : held_(wanted && thread_control.set != nullptr) {
    if (!held_) return;
    const std::scoped_lock lock(mutex_);
    if (holders_++ > 0) return;
    usual_threads_ = thread_control.get();
    thread_control.set(1);
  }
  ~SerialBlas() {
    if (!held_) return;
    const std::scoped_lock lock(mutex_);
    if (--holders_ == 0) thread_control.set(usual_threads_);
  }
  SerialBlas(const SerialBlas&) = delete;
  SerialBlas& operator=(const SerialBlas&) = delete;

  /// How many of `threads` may call the BLAS at once without competing with its own threads.
  int callers(int threads) const { return kIsPresent && !held_ ? 1 : threads; }

 private:
  bool held_;
  static inline std::mutex mutex_;
  static inline int holders_ = 0;
  static inline int usual_threads_ = 1;
};

}  // namespace gaussib::lapack
