// Large operations on two threads of our own, each calling a serial BLAS.
//
// On two or three cores this beats the BLAS's threads, which go on spinning after each call and
// would starve the SIMD kernels that follow. With more cores, the BLAS's threads do the work.
#pragma once

#include <cmath>

#include "linalg/backend.hpp"
#include "runtime/parallel.hpp"

namespace gaussib::linalg {

class ThreadPair {
 public:
  /// Below this size, threads cost more than they gain.
  static constexpr Index kWorthThreads = 160;

  /// For work on matrices of about this size.
  ThreadPair(Index size, int threads)
      : splits_(suits(size, threads)),
        serial_(splits_ || threads == 1 || (size < kWorthThreads && size * size > detail::kTiny)) {}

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

  /// The lower triangle of out = scale op(a) op(a)ᵀ + keep out.
  void gram(const ConstView& a, Op op, View out, double scale = 1, double keep = 0) const {
    const Index all = out.rows();
    const Index top =
        splits() ? static_cast<Index>(static_cast<double>(all) / std::sqrt(2.0)) / 8 * 8 : all;
    run([&] { gram_rows(a, op, 0, top, out, scale, keep); },
        [&] { gram_rows(a, op, top, all - top, out, scale, keep); });
  }

  [[nodiscard]] bool cholesky(View a) const {
    const bool whole =
        lapack::kIsPresent ? !splits() || a.rows() <= 2 * kWorthThreads : a.rows() <= detail::kLeaf;
    if (whole) return linalg::cholesky(a);
    const Index half = detail::half_of(a.rows());
    const Index rest = a.rows() - half;
    if (!cholesky(a.topLeftCorner(half, half))) return false;
    auto coupling = a.bottomLeftCorner(rest, half);
    const ThreadPair pair(half, splits() ? 2 : 1);
    pair.solve_triangular(Side::right, a.topLeftCorner(half, half), Op::transposed, coupling);
    pair.gram(coupling, Op::plain, a.bottomRightCorner(rest, rest), -1, 1);
    return cholesky(a.bottomRightCorner(rest, rest));
  }

 private:
  static bool suits(Index size, int threads) {
    if (size < kWorthThreads || gaussib::detail::is_in_parallel_loop) return false;
    const int count = threads > 0 ? threads : default_threads();
    return count > 1 && (count <= 3 || !lapack::kIsPresent);
  }

  template <class Work>
  void in_halves(Index count, const Work& work) const {
    const Index half = count < 64 ? count / 32 * 16 : count / 64 * 32;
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
