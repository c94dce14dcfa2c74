// The images b, A b, A² b, ... of some columns.
#pragma once

#include <algorithm>
#include <utility>

#include "linalg/products.hpp"
#include "runtime/parallel.hpp"

namespace gaussib::linalg {

/// Calls use(k, blocks) on runs of the blocks A^(first + k) b, side by side, for k < count. Long
/// runs advance by a power of A, so that no product is thin.
template <class Use>
void for_orbit(const ConstView& a, Matrix b, Index first, Index count, const Use& use) {
  constexpr Index kWideEnough = 128;
  const Index width = b.cols();
  const Index worth_squaring = 4 + a.rows() / (2 + width);  // steps
  Matrix power = a;
  for (; first > worth_squaring; first /= 2) {
    if (first % 2 == 1) b = times(power, b);
    power = times(power, power);
    check_interrupt();
  }
  for (; first > 0; --first) b = times(power, b);

  power = a;
  Index run = 1;
  for (; b.cols() < kWideEnough && count > 2 * run * worth_squaring; run *= 2) {
    Matrix both(b.rows(), 2 * b.cols());
    both << b, times(power, b);
    b = std::move(both);
    power = times(power, power);
  }
  Matrix next(b.rows(), b.cols());
  for (Index k = 0; k < count; k += run) {
    if (k > 0) {
      multiply(power, Op::plain, b, Op::plain, next);
      b = (next.array().abs() < 1e-250).select(0, next);  // Subnormal numbers are slow.
    }
    use(k, b.leftCols(std::min(run, count - k) * width));
    if (k / run % 64 == 63) check_interrupt();
  }
}

/// The same blocks as one matrix.
Matrix orbit(const ConstView& a, const Matrix& b, Index first, Index count);

}  // namespace gaussib::linalg
