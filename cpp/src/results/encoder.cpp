// The compiled side of Encoder.
#include "linalg/fir.hpp"
#include "results/viewed.hpp"
#include "theory/code.hpp"

namespace gaussib::detail {

namespace {

using Quantity = void (Code::*)(View) const;

Index dimension_of(const EncoderView& encoder) {
  return static_cast<Index>(encoder.point.dimension);
}

ConstMatrixMap columns_of(const EncoderView& encoder) {
  return {encoder.columns, encoder.problem.outline.size_x, dimension_of(encoder)};
}

void write_quantity(const EncoderView& encoder, Quantity quantity, View out) {
  if (std::isnan(encoder.point.rate)) {
    out.setConstant(kNaN);
    return;
  }
  const ViewedSource source(encoder.problem);
  const Code code{
      *source, encoder.problem.index, {encoder.alphas, dimension_of(encoder)}, columns_of(encoder)};
  (code.*quantity)(out);
}

/// mean + gain t
void decode(const EncoderView& encoder, Quantity gain, const Held& mean, const MatrixView& t,
            MatrixMap out, Status* status) {
  const bool succeeded = report_to(status, [&] {
    require_vector(t, dimension_of(encoder), "t");
    Scratch weights(out.rows(), t.size());
    write_quantity(encoder, gain, weights);
    out.setZero();
    for (Index i = 0; i < t.size(); ++i) out += t[i] * weights.col(i);
    if (mean.rows > 0) out += mean.map();
  });
  if (!succeeded || std::isnan(encoder.point.rate)) out.setConstant(kNaN);
}

}  // namespace

void EncoderView::write(Covariance which, MatrixOut out) const {
  const Index k = dimension_of(*this);
  const bool of_x = which == Covariance::tx || which == Covariance::x_given_t;
  const Index size = of_x ? problem.outline.size_x : problem.outline.size_y;
  if (which == Covariance::t) {
    write_quantity(*this, &Code::cov_t, out.resize(k, k));
  } else if (which == Covariance::tx || which == Covariance::ty) {
    Scratch transposed(size, k);
    write_quantity(*this, of_x ? &Code::cov_xt : &Code::cov_yt, transposed);
    out.assign(transposed.transpose());
  } else {
    write_quantity(*this, of_x ? &Code::cov_x_given_t : &Code::cov_y_given_t,
                   out.resize(size, size));
  }
}

void EncoderView::encode(const MatrixView& x, MatrixOut t, Status* status) const {
  MatrixMap code = t.resize(dimension_of(*this), 1);
  const bool succeeded = report_to(status, [&] {
    require_vector(x, problem.outline.size_x, "x");
    const Held mean = problem.mean_x();
    Scratch centred(x.size(), 1);
    for (Index i = 0; i < x.size(); ++i) centred(i) = x[i] - (mean.rows > 0 ? mean.data[i] : 0);
    for (Index i = 0; i < code.size(); ++i) code(i) = columns_of(*this).col(i).dot(centred.col(0));
  });
  if (!succeeded) code.setConstant(kNaN);
}

void EncoderView::predict(const MatrixView& t, MatrixOut y, Status* status) const {
  decode(*this, &Code::predictor, problem.mean_y(), t, y.resize(problem.outline.size_y, 1), status);
}

void EncoderView::reconstruct(const MatrixView& t, MatrixOut x, Status* status) const {
  decode(*this, &Code::reconstructor, problem.mean_x(), t, x.resize(problem.outline.size_x, 1),
         status);
}

void EncoderView::transform(const MatrixView& series, int threads, MatrixOut out) const {
  Matrix codes(dimension_of(*this), linalg::window_count(series.rows, series.cols, problem.past(),
                                                         problem.outline.size_x));
  linalg::filter_trials(StackView::of(series), columns_of(*this), problem.mean_x().vector(),
                        codes.data(), threads);
  out.assign(codes.transpose());
}

}  // namespace gaussib::detail
