#include "theory/code.hpp"

namespace gaussib {

void write_encoder(const Source& source, Index problem, const ConstVectorView& alphas,
                   Index dimension, View out) {
  source.vectors(problem, out.leftCols(dimension));
  for (Index i = 0; i < dimension; ++i) out.col(i) *= alphas[i];
  for (Index i = dimension; i < out.cols(); ++i) out.col(i).setConstant(alphas[i]);  // 0 or NaN
}

void Code::cov_t(View out) const {
  out.setZero();
  out.diagonal() = alphas.array().square() + 1;
}

void Code::reconstructor(View out) const {
  cov_xt(out);
  for (Index i = 0; i < out.cols(); ++i) out.col(i) /= variance(i);
}

void Code::predictor(View out) const {
  cov_yt(out);
  for (Index i = 0; i < out.cols(); ++i) out.col(i) /= variance(i);
}

void Code::cov_x_given_t(View out) const {
  Scratch cross(out.rows(), alphas.size());
  cov_xt(cross);
  source.cov_x(problem, out);
  subtract_explained(cross, out);
}

void Code::cov_y_given_t(View out) const {
  Scratch cross(out.rows(), alphas.size());
  cov_yt(cross);
  source.cov_y(problem, out);
  subtract_explained(cross, out);
}

void Code::subtract_explained(Scratch& cross, View& out) const {
  for (Index i = 0; i < cross.cols(); ++i) cross.col(i) /= std::sqrt(variance(i));
  linalg::gram(cross, linalg::Op::plain, out, -1, 1);
  linalg::mirror_lower(out);
}

}  // namespace gaussib
