#include "linalg/left_singular.hpp"

namespace gaussib::linalg {

LeftSingular::LeftSingular(const ConstView& transposed, int threads) {
  const Index rows = transposed.cols();
  const Index cols = transposed.rows();
  if (transposed.size() == 0) return;
  if (4 * cols > 3 * rows) {
    const auto write = [&](const View& out) { gram(transposed, Op::transposed, out); };
    eigen_ = SymmetricEigen(rows, write, threads);
    return;
  }
  qr_ = transposed.transpose();
  tau_.resize(cols);
  factor_qr(qr_, tau_);
  const auto write = [&](const View& out) {
    gram(Matrix(qr_.topRows(cols).triangularView<Eigen::Upper>()), Op::plain, out);
  };
  eigen_ = SymmetricEigen(cols, write, threads);
}

void LeftSingular::leading_vectors(View out) const {
  if (out.cols() == 0) return;
  if (tau_.size() == 0) {
    eigen_.leading_vectors(out);
    return;
  }
  eigen_.leading_vectors(out.topRows(tau_.size()));
  out.bottomRows(out.rows() - tau_.size()).setZero();
  by_columns(out, qr_.size(), [this](const View& part) { apply_reflectors(qr_, tau_, part); });
}

}  // namespace gaussib::linalg
