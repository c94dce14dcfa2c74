#include "linalg/backend.hpp"

#include <cmath>

#include "linalg/backend_table.hpp"
#include "runtime/blas.hpp"

namespace gaussib::linalg {

namespace {

using detail::flipped;
using detail::half_of;
using detail::rows_of;
using detail::Steps;

/// Up to this many multiplications, plain loops beat the cost of a BLAS call and of its lock.
constexpr Index kTiny = 160;

/// This many multiplications pay for the start of a thread.
constexpr Index kWorthThread = 1500000;

/// Larger symmetric matrices are split, so that an interrupt need not wait for long.
constexpr Index kLargestSymmetric = 4096;

const detail::Backend& backend() {
  return lapack::is_present() ? detail::kOnLapack : detail::kOnEigen;
}

void multiply_tiny(Steps<const double> a, Steps<const double> b, Index depth, View& out,
                   double scale, double keep, bool lower_only) {
  for (Index j = 0; j < out.cols(); ++j) {
    for (Index i = lower_only ? j : 0; i < out.rows(); ++i) {
      double total = 0;
      for (Index k = 0; k < depth; ++k) total += a(i, k) * b(k, j);
      out(i, j) = keep == 0 ? scale * total : scale * total + keep * out(i, j);
    }
  }
}

// On the right, it is the transposed system on the left.
void solve_tiny(Side side, const ConstView& lower, Op op, View& b) {
  const Index n = lower.rows();
  const bool left = side == Side::left;
  const Op used = left ? op : flipped(op);
  const Steps<const double> a(lower, used);
  const Steps<double> x(b, left ? Op::plain : Op::transposed);
  for (Index step = 0; step < n; ++step) {
    const Index i = used == Op::plain ? step : n - 1 - step;
    const Index first = used == Op::plain ? 0 : i + 1;
    for (Index j = 0; j < (left ? b.cols() : b.rows()); ++j) {
      double rest = x(i, j);
      for (Index k = first; k < first + step; ++k) rest -= a(i, k) * x(k, j);
      x(i, j) = rest / a(i, i);
    }
  }
}

/// How many threads a job can keep busy, if it can be cut anywhere along `length`.
Index parts_for(Index multiplications, Index length) {
  const Index most = std::min(multiplications / kWorthThread, length / 16);
  if (most < 2 || lapack::runs_own_threads()) return 1;
  return std::min<Index>(most, available_threads());
}

/// How the work lies along a job: evenly, or growing as the rows of a lower triangle do.
enum class Load : std::uint8_t { even, triangle };

/// Calls work(start, count) on parts of [0, length) that are equally much work, side by side.
template <class Work>
void share_out(Index length, Index multiplications, Load load, const Work& work) {
  const Index parts = parts_for(multiplications, length);
  const auto edge = [&](Index part) {
    const double share = static_cast<double>(part) / static_cast<double>(parts);
    const double place = (load == Load::even ? share : std::sqrt(share)) * double(length);
    return part == parts ? length : std::lround(place / 8) * 8;
  };
  parallel_for(parts, 1, 0, [&](Index part, Index /*end*/) {
    const Index start = std::min(edge(part), length);
    const Index end = std::min(edge(part + 1), length);
    if (start < end) work(start, end - start);
  });
}

/// The `count` rows from `first` of gram's lower triangle.
void gram_rows(const ConstView& a, Op op, Index first, Index count, View out, double scale,
               double keep) {
  if (count > kLargestSymmetric) {
    gram_rows(a, op, first, half_of(count), out, scale, keep);
    check_interrupt();
    gram_rows(a, op, first + half_of(count), count - half_of(count), out, scale, keep);
    return;
  }
  const auto rows = rows_of(a, op, first, count);
  if (first > 0) {
    multiply(rows, op, rows_of(a, op, 0, first), flipped(op), out.block(first, 0, count, first),
             scale, keep);
  }
  backend().gram(rows, op, out.block(first, first, count, count), scale, keep);
}

void solve_in_halves(Side side, const ConstView& lower, Op op, View b) {
  if (lower.rows() <= backend().largest_solve) {
    backend().solve_triangular(side, lower, op, b);
    return;
  }
  const bool left = side == Side::left;
  const Index half = half_of(lower.rows());
  const Index rest = lower.rows() - half;
  const auto solve_part = [&](Index start, Index size) {
    View part = left ? View(b.middleRows(start, size)) : View(b.middleCols(start, size));
    solve_in_halves(side, lower.block(start, start, size, size), op, part);
    return part;
  };
  const bool top_first = left == (op == Op::plain);
  const View solved = top_first ? solve_part(0, half) : solve_part(half, rest);
  const Index start = top_first ? half : 0;
  const Index size = top_first ? rest : half;
  const auto coupling = lower.bottomLeftCorner(rest, half);
  if (left) {
    multiply(coupling, op, solved, Op::plain, b.middleRows(start, size), -1, 1);
  } else {
    multiply(solved, Op::plain, coupling, op, b.middleCols(start, size), -1, 1);
  }
  check_interrupt();
  solve_part(start, size);
}

}  // namespace

void by_columns(View b, Index multiplications, const std::function<void(View)>& work) {
  share_out(b.cols(), b.cols() * multiplications, Load::even,
            [&](Index start, Index count) { work(b.middleCols(start, count)); });
}

void multiply(const ConstView& a, Op op_a, const ConstView& b, Op op_b, View out, double scale,
              double keep) {
  const Index depth = op_a == Op::plain ? a.cols() : a.rows();
  const Index multiplications = out.size() * depth;
  const auto product = backend().multiply;
  if (multiplications <= kTiny) {
    multiply_tiny({a, op_a}, {b, op_b}, depth, out, scale, keep, false);
  } else if (multiplications <= kWorthThread) {
    product(a, op_a, b, op_b, out, scale, keep);
  } else if (out.rows() > out.cols()) {
    share_out(out.rows(), multiplications, Load::even, [&](Index start, Index count) {
      product(rows_of(a, op_a, start, count), op_a, b, op_b, out.middleRows(start, count), scale,
              keep);
    });
  } else {
    share_out(out.cols(), multiplications, Load::even, [&](Index start, Index count) {
      product(a, op_a, rows_of(b, flipped(op_b), start, count), op_b, out.middleCols(start, count),
              scale, keep);
    });
  }
}

void multiply_symmetric(const ConstView& s, const ConstView& b, View out) {
  share_out(s.rows(), s.size() * b.cols(), Load::even, [&](Index start, Index count) {
    const Index below = s.rows() - start - count;
    auto rows = out.middleRows(start, count);
    backend().multiply_symmetric(s.block(start, start, count, count), b.middleRows(start, count),
                                 rows);
    if (start > 0) {
      multiply(s.block(start, 0, count, start), Op::plain, b.topRows(start), Op::plain, rows, 1, 1);
    }
    if (below > 0) {
      multiply(s.block(start + count, start, below, count), Op::transposed, b.bottomRows(below),
               Op::plain, rows, 1, 1);
    }
  });
}

void gram(const ConstView& a, Op op, View out, double scale, double keep) {
  const Index depth = op == Op::plain ? a.cols() : a.rows();
  if (out.size() * depth <= 6 * kTiny) {
    multiply_tiny({a, op}, {a, flipped(op)}, depth, out, scale, keep, true);
    return;
  }
  share_out(out.rows(), out.size() * depth / 2, Load::triangle,
            [&](Index start, Index count) { gram_rows(a, op, start, count, out, scale, keep); });
}

void subtract_symmetrised(const ConstView& a, const ConstView& b, View out) {
  share_out(out.rows(), out.size() * a.cols(), Load::triangle, [&](Index start, Index count) {
    const auto own_a = a.middleRows(start, count);
    const auto own_b = b.middleRows(start, count);
    auto left = out.block(start, 0, count, start);
    multiply(own_a, Op::plain, b.topRows(start), Op::transposed, left, -1, 1);
    multiply(own_b, Op::plain, a.topRows(start), Op::transposed, left, -1, 1);
    backend().subtract_symmetrised(own_a, own_b, out.block(start, start, count, count));
  });
}

void solve_triangular(Side side, const ConstView& lower, Op op, View b) {
  if (b.size() == 0) return;
  if (b.size() * lower.rows() <= 2 * kTiny) {
    solve_tiny(side, lower, op, b);
    return;
  }
  const bool left = side == Side::left;
  share_out(left ? b.cols() : b.rows(), b.size() * lower.rows() / 2, Load::even,
            [&](Index start, Index count) {
              solve_in_halves(
                  side, lower, op,
                  left ? View(b.middleCols(start, count)) : View(b.middleRows(start, count)));
            });
}

void multiply_triangular(const ConstView& lower, Op op, View b) {
  by_columns(b, lower.size() / 2,
             [&](const View& part) { backend().multiply_triangular(lower, op, part); });
}

bool detail::cholesky_tiny(View a) {
  for (Index j = 0; j < a.rows(); ++j) {
    for (Index i = j; i < a.rows(); ++i) {
      double rest = a(i, j);
      for (Index k = 0; k < j; ++k) rest -= a(i, k) * a(j, k);
      if (i == j && !(rest > 0)) return false;
      a(i, j) = i == j ? std::sqrt(rest) : rest / a(j, j);
    }
  }
  return true;
}

bool cholesky(View a) {
  const Index n = a.rows();
  if (n * n * n <= 6 * kTiny) return detail::cholesky_tiny(a);
  if (n <= backend().largest_cholesky && parts_for(n * n * n / 16, n / 2) == 1) {
    return backend().cholesky(a);
  }
  const Index half = half_of(n);
  if (!cholesky(a.topLeftCorner(half, half))) return false;
  auto coupling = a.bottomLeftCorner(n - half, half);
  solve_triangular(Side::right, a.topLeftCorner(half, half), Op::transposed, coupling);
  gram(coupling, Op::plain, a.bottomRightCorner(n - half, n - half), -1, 1);
  return cholesky(a.bottomRightCorner(n - half, n - half));
}

void factor_qr(View a, VectorView tau) { backend().factor_qr(a, tau); }

void all_tridiagonal_vectors(Vector diagonal, Vector subdiagonal, View out) {
  backend().all_tridiagonal_vectors(std::move(diagonal), std::move(subdiagonal), out);
}

void mirror_lower(View a) {
  constexpr Index kTile = 16;
  for (Index first = 0; first < a.cols(); first += kTile) {
    for (Index i = first + 1; i < a.rows(); ++i) {
      for (Index j = first; j < std::min(i, first + kTile); ++j) a(j, i) = a(i, j);
    }
  }
}

}  // namespace gaussib::linalg
