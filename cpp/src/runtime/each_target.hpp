// Compiles the file named by GAUSSIB_KERNEL once per instruction set, each in its own namespace:
//
//   #define GAUSSIB_KERNEL "gaussib/linalg/sturm.inl"
//   #include "runtime/each_target.hpp"
//
// Only the kernel's own functions get the wider instructions, so no Eigen or standard-library code
// exists in two builds for the linker to mix up. A kernel file therefore includes nothing, and
// holds no lambda, which compilers do not reliably give the surrounding target.

// clang-format off
#define GAUSSIB_WIDTH 2
namespace gaussib::baseline {
#include GAUSSIB_KERNEL
}
#undef GAUSSIB_WIDTH

#ifdef __x86_64__

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,fma"))), apply_to = function)
#else
#pragma GCC push_options
#pragma GCC target("avx2,fma")
#endif
#define GAUSSIB_WIDTH 4
namespace gaussib::avx2 {
#include GAUSSIB_KERNEL
}
#undef GAUSSIB_WIDTH

#ifdef __clang__
#pragma clang attribute pop
#pragma clang attribute push(__attribute__((target("avx2,fma,avx512f,avx512dq,avx512vl"))), apply_to = function)
#else
#pragma GCC target("avx512f,avx512dq,avx512vl")
#endif
#define GAUSSIB_WIDTH 8
namespace gaussib::avx512 {
#include GAUSSIB_KERNEL
}
#undef GAUSSIB_WIDTH

#ifdef __clang__
#pragma clang attribute pop
#else
#pragma GCC pop_options
#endif

#endif
#undef GAUSSIB_KERNEL
// clang-format on
