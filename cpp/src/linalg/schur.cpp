#include "linalg/schur.hpp"

namespace gaussib::linalg {

Generator::Generator(const ConstView& positive, Index unmatched, Index shift, Index steps)
    : rows_(positive.rows()),
      half_(positive.cols()),
      shift_(shift),
      stride_(round_up(rows_, Index{2} * simd::kMaxWidth) + simd::kMaxWidth),
      rest_(2 * half_ * stride_),
      track_(Vector::Zero(steps * shift + stride_)),
      start_(steps * shift),
      weights_(2 * half_) {
  MatrixMap all(rest_.data(), stride_, 2 * half_);
  all.setZero();
  all.topRows(rows_) << positive, positive;
  all.topRightCorner(unmatched, half_).setZero();
  track_.segment(start_, rows_) = positive.col(0);
}

Matrix Generator::matrix() const {
  Matrix all = ConstMatrixMap(rest_.data(), stride_, 2 * half_).topRows(rows_);
  all.col(0) = track_.segment(start_, rows_);
  return all;
}

double Generator::eliminate(Index row, Generator* later, Index later_rows) {
  weights_[0] = track_[start_ + row];
  for (Index j = 1; j < 2 * half_; ++j) weights_[j] = rest_[row + j * stride_];
  std::array<double, 2> heads{};
  for (std::size_t side = 0; side < 2; ++side) {
    double* entries = &weights_[static_cast<Index>(side) * half_];
    const double tau = baseline::make_reflector(entries, half_);
    heads[side] = std::exchange(*entries, tau);
  }
  const double sine = heads[1] / heads[0];
  if (!(std::abs(sine) < 1)) return 0;
  const SchurStep step{half_, weights_.data(), sine, std::sqrt((1 - sine) * (1 + sine))};
  turn(step, row / simd::kMaxWidth * simd::kMaxWidth, rows_);
  track_.segment(start_ + row, shift_).setZero();
  if (later != nullptr) later->turn(step, 0, std::min(later_rows, later->rows_));
  if (row % 256 == 255) check_interrupt();
  return std::abs(heads[0]) * step.cosine;
}

void Generator::turn(const SchurStep& step, Index begin, Index end) {
  GAUSSIB_DISPATCH(turn_any_generator)(step, &track_[start_ + begin], &rest_[begin], stride_,
                                       end - begin);
  start_ -= shift_;
}

bool normalise_generator(Matrix corner, const View& columns) {
  if (!cholesky(corner)) return false;
  solve_triangular(Side::right, corner, Op::transposed, columns);
  return true;
}

std::optional<Vector> complement_pivots(const BlockToeplitz& x, const BlockToeplitz& y,
                                        const BlockToeplitz& yx) {
  const Index n = x.rows();
  const Index m = y.rows();
  const Index p = x.height() + y.height();
  Matrix first(n + m, p);
  first << x.first_block_column(), yx.block_row(0).transpose(), yx.first_block_column(),
      y.first_block_column();
  Matrix corner(p, p);
  corner << first.topRows(x.height()), first.middleRows(n, y.height());
  if (!normalise_generator(corner, first)) return std::nullopt;
  Generator top(first.topRows(n), x.height(), x.height(), n);
  Generator bottom(first.bottomRows(m), y.height(), y.height(), n + m);
  for (Index i = 0; i < n; ++i) {
    if (top.eliminate(i, &bottom, m) == 0) return std::nullopt;
  }
  Vector pivots(m);
  for (Index i = 0; i < m; ++i) {
    pivots[i] = bottom.eliminate(i);
    if (pivots[i] == 0) return std::nullopt;
  }
  return pivots;
}

std::optional<ToeplitzInverse> ToeplitzInverse::of(const BlockToeplitz& a) {
  const Index n = a.rows();
  const Index d = a.height();
  Matrix first(2 * n, d);
  first << a.first_block_column(), Matrix::Identity(n, d);
  if (!normalise_generator(a.diagonal(0), first)) return std::nullopt;
  Generator top(first.topRows(n), d, d, n);
  Generator bottom(first.bottomRows(n), 0, d, n);
  Vector pivots(n);
  for (Index i = 0; i < n; ++i) {
    pivots[i] = top.eliminate(i, &bottom, i + 1 + d);
    if (pivots[i] == 0) return std::nullopt;
  }
  const Matrix generator = bottom.matrix();
  BlockToeplitz factor(a.down(), a.down(), d, 2 * d);
  for (Index k = 0; k < a.down(); ++k) factor.diagonal(k) = generator.middleRows(k * d, d);
  return ToeplitzInverse(factor, std::move(pivots));
}

void ToeplitzInverse::solve(const ConstView& b, const View& out, Buffer<>& work) const {
  Matrix half(2 * b.rows(), b.cols());
  factor_.times(Op::transposed, b, half, work);
  MatrixMap(half.data(), 2 * height_, half.size() / (2 * height_)).topRows(height_) *= -1;
  factor_.times(Op::plain, half, out, work);
}

ToeplitzInverse::ToeplitzInverse(const BlockToeplitz& factor, Vector pivots)
    : factor_(factor), height_(factor.height()), pivots_(std::move(pivots)) {}

}  // namespace gaussib::linalg
