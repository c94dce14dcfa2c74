// The compiled side of Bottleneck.
#include "results/viewed.hpp"
#include "theory/code.hpp"
#include "theory/curve.hpp"
#include "theory/score.hpp"

namespace gaussib::detail {

SharedProblem::SharedProblem(std::shared_ptr<const Source> source, Index index,
                             std::shared_ptr<const Layout> layout)
    : source_(std::move(source)), layout_(std::move(layout)) {
  const Sizes sizes = source_->sizes();
  const Ranks ranks = source_->ranks(index);
  const Spectrum modes = source_->spectrum(index);
  const Outline outline{sizes.x, sizes.y, source_->mode_count(index),
                        ranks.x, ranks.y, source_->route(index)};
  view_ = {outline, modes.correlations, modes.eigenvalues, nullptr, source_.get(),
           index,   layout_.get()};
}

Spectrum ProblemView::spectrum() const {
  if (source != nullptr) return source->spectrum(index);
  return {correlations, eigenvalues, std::min(outline.size_x, outline.size_y), {}};
}

Index ProblemView::past() const { return layout_or_plain(layout).past; }
Held ProblemView::mean_x() const { return Held::of(layout_or_plain(layout).mean_x); }
Held ProblemView::mean_y() const { return Held::of(layout_or_plain(layout).mean_y); }

double ProblemView::information() const { return ViewedSource(*this)->information(index); }

void ProblemView::write_critical_betas(double* out) const {
  const Spectrum modes = spectrum();
  for (Index i = 0; i < outline.modes; ++i) out[i] = modes[i].critical_beta();
}

void ProblemView::write_vectors(Index count, MatrixOut rows) const {
  if (count < 0 || count > outline.modes)
    refuse("asked for ", count, " of ", outline.modes, " vectors");
  Scratch columns(outline.size_x, count);
  ViewedSource(*this)->vectors(index, columns);
  rows.assign(columns.transpose());
}

void ProblemView::write_patterns(MatrixOut rows) const {
  const ViewedSource viewed(*this);
  Scratch vectors(outline.size_x, outline.modes);
  Scratch patterns(outline.size_x, outline.modes);
  viewed->vectors(index, vectors);
  viewed->times_cov_x(index, vectors, patterns);
  rows.assign(patterns.transpose());
}

Point ProblemView::point(Target target, Status* status) const {
  Point found = kFailedPoint;
  report_to(status, [&] { found = point_at(spectrum(), target); });
  return found;
}

void ProblemView::write_curve(Axis axis, const MatrixView& values, const CurveArrays& out) const {
  Vector storage;
  CurveWriter writer(axis, out);
  writer.add(spectrum(), as_vector(values, "values", storage),
             [](const CurveWalk& walk, double value) { walk.refuse_unreachable(value, ""); });
  writer.flush();
}

void ProblemView::write_plot_curve(const CurveArrays& out) const {
  write_curve(Axis::rate, MatrixView::of(plot_rates(spectrum())), out);
}

Point ProblemView::write_encoder(Target target, MatrixOut alphas, MatrixOut columns,
                                 Status* status) const {
  Point found{};
  const bool succeeded = report_to(status, [&] {
    const Spectrum modes = spectrum();
    found = point_at(modes, target);
    const auto dimension = static_cast<Index>(found.dimension);
    VectorMap weights(alphas.resize(dimension, 1).data(), dimension);
    write_alphas(modes, found, weights);
    gaussib::write_encoder(*ViewedSource(*this), index, weights, dimension,
                           columns.resize(outline.size_x, dimension));
  });
  if (succeeded) return found;
  alphas.resize(0, 1);
  columns.resize(outline.size_x, 0);
  return kFailedPoint;
}

Score ProblemView::score(const MatrixView& matrix, const MatrixView& noise_cov,
                         Status* status) const {
  Score found = kFailedScore;
  report_to(status, [&] {
    require_scorable(outline.size_x, matrix.rows, matrix.cols, noise_cov.rows, noise_cov.cols);
    Scratch columns(matrix.cols, matrix.rows);
    Scratch noise(noise_cov.rows, noise_cov.cols);
    columns = Matrix::NullaryExpr(matrix.rows, matrix.cols, [&](Index i, Index j) {
                return matrix(i, j);
              }).transpose();
    noise = Matrix::NullaryExpr(noise.rows(), noise.cols(),
                                [&](Index i, Index j) { return noise_cov(i, j); });
    found = score_code(*ViewedSource(*this), index, columns, noise);
  });
  return found;
}

double ProblemView::gain_for_rate(const MatrixView& matrix, double rate) const {
  return gaussib::gain_for_rate(*ViewedSource(*this), index, copy_of(matrix).transpose(), rate);
}

}  // namespace gaussib::detail
