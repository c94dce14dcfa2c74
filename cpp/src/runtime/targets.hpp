// The instruction sets that the kernels are built for, and the choice among them at run time.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "runtime/errors.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

namespace gaussib::simd {

enum class Target : std::uint8_t { baseline, avx2, avx512 };

inline constexpr std::array<const char*, 3> kTargetNames = {"baseline", "avx2", "avx512"};

/// The most lanes that any target has.
inline constexpr int kMaxWidth = 8;

inline Target best_target() {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return Target::baseline;
  const bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                    __builtin_cpu_supports("avx512vl");
  return wide ? Target::avx512 : Target::avx2;
#else
  return Target::baseline;
#endif
}

namespace detail {
inline std::atomic<Target> active_target{best_target()};
}

inline Target active_target() { return detail::active_target.load(std::memory_order_relaxed); }

/// Switches every kernel to another build, to test or to compare them.
inline void use_target(Target target) {
  if (target > best_target()) {
    refuse("this CPU does not support ", kTargetNames.at(static_cast<std::size_t>(target)));
  }
  detail::active_target = target;
}

template <class Function>
Function choose(Function baseline, Function avx2, Function avx512) {
  const Target target = active_target();
  if (target == Target::avx512) return avx512;
  return target == Target::avx2 ? avx2 : baseline;
}

}  // namespace gaussib::simd

/// The build of a kernel function that suits this CPU: GAUSSIB_DISPATCH(name)(arguments).
#ifdef __x86_64__
#define GAUSSIB_DISPATCH(...)                                                               \
  ::gaussib::simd::choose(&::gaussib::baseline::__VA_ARGS__, &::gaussib::avx2::__VA_ARGS__, \
                          &::gaussib::avx512::__VA_ARGS__)
/// The same for scalar code, which gains from fused multiplications but not from wider vectors.
#define GAUSSIB_DISPATCH_SCALAR(...)                                                        \
  ::gaussib::simd::choose(&::gaussib::baseline::__VA_ARGS__, &::gaussib::avx2::__VA_ARGS__, \
                          &::gaussib::avx2::__VA_ARGS__)
#else
#define GAUSSIB_DISPATCH(...) (&::gaussib::baseline::__VA_ARGS__)
#define GAUSSIB_DISPATCH_SCALAR GAUSSIB_DISPATCH
#endif

/// Before a loop of constant length whose arrays belong in registers.
#define GAUSSIB_UNROLL _Pragma("GCC unroll 16")

/// Before a loop over a size that is sometimes a small constant, and is then worth unrolling whole.
#define GAUSSIB_UNROLL_SHORT _Pragma("GCC unroll 3")

/// For scalar code that GCC would slow down by packing it into vectors through memory.
#ifdef __clang__
#define GAUSSIB_KEEP_SCALAR
#else
#define GAUSSIB_KEEP_SCALAR [[gnu::optimize("no-tree-vectorize")]]
#endif

/// A step of a small kernel: inlined, so that sizes known at compile time reach its loops.
#define GAUSSIB_STEP [[gnu::always_inline]] inline
