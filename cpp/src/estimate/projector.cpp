#include "estimate/projector.hpp"

#include "linalg/outer_products.hpp"

namespace gaussib::estimator {
namespace {

/// So few columns are read at a time that the processor can follow each as a stream.
constexpr Index kPanel = 32;

Matrix as_padded_rows(const Matrix& columns) {
  Matrix rows = Matrix::Zero(round_up(columns.cols(), simd::kMaxWidth), columns.rows());
  rows.topRows(columns.cols()) = columns.transpose();
  return rows;
}

}  // namespace

Projector::Projector(const ModePairs& pairs, const Matrix& sum_of_pairs)
    : count_(pairs.x.cols()),
      v_(as_padded_rows(pairs.x)),
      w_(as_padded_rows(pairs.y)),
      sum_of_pairs_(sum_of_pairs),
      work_(v_.rows(), std::max<Index>({v_.cols(), w_.cols(), 2})) {}

const Projector::Moments& Projector::second_moments(View x, View y, const ConstView& yx) {
  quadratic_forms(x, v_, moments_.pp);
  quadratic_forms(y, w_, moments_.qq);
  work_.setZero();
  moments_.all = 0;
  for (Index first = 0; first < yx.cols(); first += kPanel) {
    const Index width = std::min(kPanel, yx.cols() - first);
    add_product(yx.middleCols(first, width), v_, first, 0, 1);
    for (Index j = first; sum_of_pairs_.size() > 0 && j < first + width; ++j) {
      moments_.all +=
          GAUSSIB_DISPATCH(dot)(sum_of_pairs_.col(j).data(), yx.col(j).data(), yx.rows());
    }
  }
  sum_products(w_, moments_.pq);
  return moments_;
}

const Projector::Means& Projector::means(const ConstView& x, const ConstView& y) {
  means_.p.noalias() = v_.topRows(count_).lazyProduct(x);
  means_.q.noalias() = w_.topRows(count_).lazyProduct(y);
  means_.all.setZero();
  const auto dot = GAUSSIB_DISPATCH(dot);
  for (Index j = 0; j < sum_of_pairs_.cols(); ++j) {
    for (const Index i : {0, 1}) {
      means_.all[i] += x(j, i) * dot(sum_of_pairs_.col(j).data(), y.col(i).data(), y.rows());
    }
  }
  return means_;
}

// The columns of work_ from `first_out` += scale (the columns of `rows` from `first_in`) aᵀ.
void Projector::add_product(const ConstView& a, const Matrix& rows, Index first_in, Index first_out,
                            double scale) {
  if (a.rows() == 0 || count_ == 0) return;
  GAUSSIB_DISPATCH(add_outer_products<true>)({{rows.col(first_in).data(), count_, rows.rows()},
                                              {a.data(), a.rows(), a.outerStride()},
                                              a.cols(),
                                              scale,
                                              work_.col(first_out).data(),
                                              work_.rows(),
                                              false});
}

// What lies below the diagonal blocks counts twice.
void Projector::quadratic_forms(View cov, const Matrix& rows, Vector& out) {
  work_.setZero();
  for (Index first = 0; first < cov.cols(); first += kPanel) {
    const Index width = std::min(kPanel, cov.cols() - first);
    const Index end = first + width;
    linalg::mirror_lower(cov.block(first, first, width, width));
    add_product(cov.block(first, first, width, width), rows, first, first, 1);
    add_product(cov.block(end, first, cov.rows() - end, width), rows, first, end, 2);
  }
  sum_products(rows, out);
}

void Projector::sum_products(const Matrix& rows, Vector& out) const {
  out.setZero(count_);
  for (Index j = 0; j < rows.cols(); ++j) {
    out += rows.col(j).head(count_).cwiseProduct(work_.col(j).head(count_));
  }
}

}  // namespace gaussib::estimator
