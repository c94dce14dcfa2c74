#include "state_space/white_basis.hpp"

namespace gaussib::detail {

double rounding_deviation(double sensitivity) {
  return 32 * kEpsilon * std::sqrt(std::max(sensitivity, 0.0));
}

WhiteBasis WhiteBasis::of(const ConstView& roots, const ConstView& sensitivity,
                          const ConstView& carried) {
  constexpr Index kWorthBlas = 24;
  if (roots.cols() >= kWorthBlas) {
    if (auto basis = by_cholesky(roots, sensitivity, carried)) return std::move(*basis);
  }
  return by_gram_schmidt(roots, sensitivity, carried);
}

WhiteBasis WhiteBasis::of(const ConstView& roots, const ConstView& sensitivity) {
  return of(roots, sensitivity, Matrix(0, roots.cols()));
}

Vector WhiteBasis::rounding(const ConstView& weights) const {
  const Matrix errors = weights.cwiseProduct(linalg::times(sensitivity, weights));
  return errors.colwise().sum().transpose().unaryExpr(&rounding_deviation);
}

void WhiteBasis::restrict_to(const ConstView& directions) {
  for (Matrix* part : {&roots, &mix, &carried}) *part = linalg::times(*part, directions);
  sensitivity = linalg::inner_products(directions, linalg::times(sensitivity, directions));
}

void WhiteBasis::inherit(const ConstView& given_sensitivity) {
  sensitivity = linalg::inner_products(mix, linalg::times(given_sensitivity, mix));
  sensitivity.diagonal().array() += 1;
}

std::optional<WhiteBasis> WhiteBasis::by_cholesky(const ConstView& roots,
                                                  const ConstView& sensitivity,
                                                  const ConstView& carried) {
  const Index count = roots.cols();
  WhiteBasis basis{roots, Matrix::Identity(count, count), carried, {}};
  Matrix factor(count, count);
  for (int pass = 0; pass < 2; ++pass) {
    linalg::gram(basis.roots, linalg::Op::transposed, factor);
    if (!linalg::cholesky(factor)) return std::nullopt;
    for (Matrix* part : {&basis.roots, &basis.mix, &basis.carried}) {
      if (part->size() == 0) continue;
      linalg::solve_triangular(linalg::Side::right, factor, linalg::Op::transposed, *part);
    }
    const double growth = basis.mix.colwise().squaredNorm().maxCoeff();
    if (!(growth < 1e10)) return std::nullopt;
    if (growth < 10) break;
  }
  basis.inherit(sensitivity);
  if (!(rounding_deviation(basis.sensitivity.diagonal().maxCoeff()) < 1e-3)) return std::nullopt;
  return basis;
}

WhiteBasis WhiteBasis::by_gram_schmidt(const ConstView& roots, const ConstView& sensitivity,
                                       const ConstView& carried) {
  const auto dot = GAUSSIB_DISPATCH(dot);
  const auto add_scaled = GAUSSIB_DISPATCH(add_scaled);
  const Index count = roots.cols();
  const Index depth = roots.rows();
  const Index top = round_up(depth, simd::kMaxWidth);
  const Index rows = round_up(top + count + carried.rows(), simd::kMaxWidth);
  Matrix work = Matrix::Zero(rows, count);
  work.topRows(depth) = roots;
  work.middleRows(top, count).setIdentity();
  work.middleRows(top + count, carried.rows()) = carried;
  const auto overlap = [&](Index i, Index j) { return dot(&work(0, i), &work(0, j), top); };
  const auto remove = [&](Index unit, Index from) {
    add_scaled(-overlap(unit, from), &work(0, unit), &work(0, from), rows);
  };

  Vector squares = roots.colwise().squaredNorm();
  Index rank = 0;
  for (Index end = count; rank < end;) {
    Index pivot = 0;
    squares.segment(rank, end - rank).maxCoeff(&pivot);
    work.col(rank).swap(work.col(rank + pivot));
    squares[rank + pivot] = squares[rank];
    const double* weights = &work(top, rank);
    if (overlap(rank, rank) < 0.1 * dot(weights, weights, count)) {
      for (Index unit = 0; unit < rank; ++unit) remove(unit, rank);
    }
    double error = 0;
    for (Index i = 0; i < count; ++i) {
      if (weights[i] != 0) error += weights[i] * dot(sensitivity.col(i).data(), weights, count);
    }
    const double deviation = std::sqrt(overlap(rank, rank));
    if (!(deviation > rounding_deviation(std::max(error, dot(weights, weights, count))))) {
      work.col(rank) = work.col(--end);
      squares[rank] = squares[end];
      continue;
    }
    work.col(rank) /= deviation;
    for (Index j = rank + 1; j < end; ++j) {
      remove(rank, j);
      squares[j] = overlap(j, j);
    }
    if (++rank % 128 == 0) check_interrupt();
  }

  WhiteBasis basis{work.topLeftCorner(depth, rank),
                   work.block(top, 0, count, rank),
                   work.block(top + count, 0, carried.rows(), rank),
                   {}};
  basis.inherit(sensitivity);
  return basis;
}

Matrix block_diagonal(const ConstView& a, const ConstView& b) {
  Matrix out = Matrix::Zero(a.rows() + b.rows(), a.cols() + b.cols());
  out.topLeftCorner(a.rows(), a.cols()) = a;
  out.bottomRightCorner(b.rows(), b.cols()) = b;
  return out;
}

}  // namespace gaussib::detail
