// Large operations on two threads of our own, each calling a serial BLAS.
//
// On two or three cores this beats the BLAS's threads, which go on spinning after each call and
// would starve the SIMD kernels that follow. With more cores, the BLAS's threads do the work.
#pragma once

#include <cmath>

#include "gaussib/linalg/backend.hpp"
#include "gaussib/support/parallel.hpp"

namespace gaussib::linalg {

class ThreadPair {
 public:
  /// For work whose shortest side is `size`.
  ThreadPair(Index size, int threads)
      : splits_(suits(size, threads)), serial_(splits_ || threads == 1) {}

  /// Calls first() and second(), side by side if that pays.
  template <class First, class Second>
  void run(const First& first, const Second& second) const {
    parallel_for(2, splits() ? 1 : 2, 2, [&](Index begin, Index end) {
      if (begin == 0) first();
      if (end == 2) second();
    });
  }

  /// Calls work(View) on all the columns of b, or on each half.
  template <class Work>
  void by_columns(View b, const Work& work) const {
    in_halves(b.cols(), [&](Index start, Index count) { work(View(b.middleCols(start, count))); });
  }

  void solve_triangular(Side side, const ConstView& lower, Op op, View b) const {
    const auto solve = [&](const View& part) { linalg::solve_triangular(side, lower, op, part); };
    if (side == Side::left) {
      by_columns(b, solve);
    } else {
      in_halves(b.rows(), [&](Index start, Index count) { solve(b.middleRows(start, count)); });
    }
  }

  /// The lower triangle of out = aᵀ a.
  void gram(const ConstView& a, View out) const {
    const Index all = a.cols();
    const Index top =
        splits() ? static_cast<Index>(static_cast<double>(all) / std::sqrt(2.0)) / 8 * 8 : all;
    const auto rest = a.rightCols(all - top);
    run([&] { linalg::gram(a.leftCols(top), Op::transposed, out.topLeftCorner(top, top)); },
        [&] {
          if (top == all) return;
          multiply(rest, Op::transposed, a.leftCols(top), Op::plain,
                   out.bottomLeftCorner(all - top, top));
          linalg::gram(rest, Op::transposed, out.bottomRightCorner(all - top, all - top));
        });
  }

 private:
  static bool suits(Index size, int threads) {
    constexpr Index kSmallest = 160;
    if (size < kSmallest || gaussib::detail::is_in_parallel_loop) return false;
    const int count = threads > 0 ? threads : default_threads();
    return count == 2 || count == 3;
  }

  template <class Work>
  void in_halves(Index count, const Work& work) const {
    const Index half = count / 64 * 32;
    if (splits() && half > 0) {
      run([&] { work(0, half); }, [&] { work(half, count - half); });
    } else {
      work(0, count);
    }
  }

  bool splits() const { return splits_ && serial_.callers(2) == 2; }

  bool splits_;
  lapack::SerialBlas serial_;
};

}  // namespace gaussib::linalg
