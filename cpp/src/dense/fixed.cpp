// One problem whose sizes the caller knows at compile time. Nothing here touches the heap.
#include "dense/small.hpp"
#include "gaussib/sources/solve.hpp"

#define GAUSSIB_KERNEL "dense/fixed.inl"
#include "runtime/each_target.hpp"

namespace gaussib {

namespace {

using FixedKernel = bool (*)(int, int, bool, double*);

/// A kernel that knows its sizes is faster than one that loops, by less as they grow. There is one
/// for every pair of sizes up to this, and for equal sizes up to 8.
constexpr int kLargestUnrolled = 4;

template <int N, int M>
FixedKernel fixed_kernel() {
  return GAUSSIB_DISPATCH_SCALAR(solve_fixed<N, M>);
}

template <int... Sizes>
FixedKernel unrolled_kernel(int n, int m, std::integer_sequence<int, Sizes...> /*all*/) {
  static constexpr std::array kKernels = {
      fixed_kernel<Sizes / kLargestUnrolled + 1, Sizes % kLargestUnrolled + 1>...};
  return kKernels[static_cast<std::size_t>((n - 1) * kLargestUnrolled + m - 1)]();
}

FixedKernel kernel_for(int n, int m) {
  constexpr auto kAll = std::make_integer_sequence<int, kLargestUnrolled * kLargestUnrolled>();
  if (std::max(n, m) <= kLargestUnrolled) return unrolled_kernel(n, m, kAll);
  static constexpr std::array kSquare = {fixed_kernel<5, 5>, fixed_kernel<6, 6>, fixed_kernel<7, 7>,
                                         fixed_kernel<8, 8>};
  return n == m && n <= 8 ? kSquare[static_cast<std::size_t>(n - 5)]() : fixed_kernel<0, 0>();
}

[[gnu::noinline]] void solve_fixed_densely(int n, int m, double precision, double* numbers,
                                           detail::Outline& outline, Status* status) {
  const detail::FixedPlaces at(n, m);
  outline.route = Route::dense;
  const bool succeeded = report_to(status, [&] {
    const BasicDenseSource<kMaxFixedSize, kMaxFixedSize> dense(
        {strided(ConstMatrixMap(numbers, n, n)), strided(ConstMatrixMap(numbers + at.cov_y, m, m)),
         strided(ConstMatrixMap(numbers + at.cov_yx, m, n).transpose()), precision});
    copy_modes(dense, outline.modes,
               {numbers + at.correlations, numbers + at.eigenvalues, numbers + at.vectors});
    outline = {n, m, dense.mode_count(0), dense.ranks(0).x, dense.ranks(0).y, Route::dense};
  });
  if (succeeded) return;
  std::fill(numbers + at.correlations, numbers + at.end, kNaN);
  outline.rank_x = outline.rank_y = 0;
}

}  // namespace

void detail::solve_fixed(int n, int m, bool were_floats, double* numbers, Outline& outline,
                         Status* status) {
  outline = {n, m, std::min(n, m), n, m, Route::small};
  if (kernel_for(n, m)(n, m, were_floats, numbers)) return;
  solve_fixed_densely(n, m, were_floats ? kFloatEpsilon : kEpsilon, numbers, outline, status);
}

}  // namespace gaussib
