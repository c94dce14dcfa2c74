#include "results/batch.hpp"

namespace gaussib {

void Options::validate() const {
  if (modes < 1) refuse("modes must be at least 1; found ", modes);
  if (threads < 0) refuse("threads must be at least 1, or 0 for the default; found ", threads);
}

Batch::Batch(std::shared_ptr<const Source> source, Shape shape, Policy policy,
             std::shared_ptr<const Layout> layout)
    : source_(std::move(source)),
      shape_(std::move(shape)),
      size_(count_of(shape_)),
      policy_(policy),
      layout_(std::move(layout)) {}

const Layout& Batch::layout() const { return layout_or_plain(layout_.get()); }

Spectrum Batch::spectrum(Index i) const { return source_->spectrum(problem(i)); }

Index Batch::modes() const {
  return shape_.empty() ? source_->mode_count(problem(0)) : source_->sizes().modes;
}

bool Batch::is_truncated() const {
  const Sizes sizes = source_->sizes();
  if (sizes.modes == std::min(sizes.x, sizes.y)) return false;
  for (Index i = 0; i < size(); ++i) {
    if (spectrum(i).truncated()) return true;
  }
  return false;
}

detail::SharedProblem Batch::item(Index i) const {
  return detail::SharedProblem(source_, problem(checked(i)), layout_);
}

Batch Batch::select(std::vector<Index> items, Shape shape) const {
  if (static_cast<Index>(items.size()) != count_of(shape)) {
    refuse(items.size(), " items do not fill the shape ", to_text(shape));
  }
  for (Index& item : items) item = problem(checked(item));
  Batch selection(source_, std::move(shape), policy_, layout_);
  selection.chosen_ = std::make_shared<const std::vector<Index>>(std::move(items));
  return selection;
}

Batch Batch::with_layout(Layout layout) const {
  const Sizes sizes = source_->sizes();
  const auto fits = [](const Vector& mean, Index size) {
    return mean.size() == 0 || mean.size() == size;
  };
  if (layout.past < 1 || sizes.x % layout.past != 0 || !fits(layout.mean_x, sizes.x) ||
      !fits(layout.mean_y, sizes.y)) {
    refuse("the window layout does not fit ", sizes.x, " and ", sizes.y, " variables");
  }
  Batch copy = *this;
  copy.layout_ = std::make_shared<const Layout>(std::move(layout));
  return copy;
}

void Batch::information(double* out) const {
  write_items(*this, 1, 1, out,
              [&](Index i, View bits) { bits(0, 0) = source_->information(problem(i)); });
}

void Batch::vectors(Index count, double* out) const {
  if (count < 0 || count > modes()) refuse("asked for ", count, " of ", modes(), " vectors");
  write_items(*this, source_->sizes().x, count, out,
              [&](Index i, const View& columns) { source_->vectors(problem(i), columns); });
}

void Batch::patterns(double* out) const {
  write_items(*this, source_->sizes().x, modes(), out, [&](Index i, const View& columns) {
    Scratch v(columns.rows(), columns.cols());
    source_->vectors(problem(i), v);
    source_->times_cov_x(problem(i), v, columns);
  });
}

void Batch::curve(Axis axis, const MatrixIn& values, const CurveArrays& out) const {
  Vector storage;
  const ConstVectorMap all = as_vector(values, "values", storage);
  const Index count = values.size();
  const double nanoseconds =
      8 + 20 * static_cast<double>(source_->sizes().modes) / static_cast<double>(count + 1);
  const Index chunk = std::max(chunk_size(nanoseconds), 20 * source_->sizes().modes);
  parallel_for(size() * count, chunk, policy_.threads, [&](Index begin, Index end) {
    CurveWriter writer(axis, out.from(begin));
    for (Index i = begin / count; i * count < end; ++i) {
      const Index first = std::max<Index>(begin - i * count, 0);
      const Index last = std::min(end - i * count, count);
      writer.add(spectrum(i), {all.data() + first, last - first},
                 [&](const CurveWalk& walk, double value) {
                   if (policy_.errors == Errors::nan) return;
                   walk.refuse_unreachable(value, problem_label(shape_, i));
                 });
    }
    writer.flush();
  });
}

void Batch::plot_curve(const CurveArrays& out) const {
  parallel_for(size(), chunk_size(8 * kPlotPoints), policy_.threads, [&](Index begin, Index end) {
    CurveWriter writer(Axis::rate, out.from(begin * kPlotPoints));
    for (Index i = begin; i < end; ++i) {
      const Vector rates = plot_rates(spectrum(i));
      writer.add(spectrum(i), {rates.data(), kPlotPoints}, [](const CurveWalk&, double) {});
    }
    writer.flush();
  });
}

void Batch::score(const StackView& columns, const StackView& noise, Score* out) const {
  require_scorable(source_->sizes().x, columns.cols, columns.rows, noise.rows, noise.cols);
  const Stack encoders = Stack::copy_of(columns, shape_, policy_.threads);
  const Stack noises = Stack::copy_of(noise, shape_, policy_.threads);
  for_each_item(
      *this, 4 * item_nanoseconds(*this, columns.rows * columns.cols),
      [&](Index i) { out[i] = score_code(*source_, problem(i), encoders[i], noises[i]); },
      [&](Index i) { out[i] = kFailedScore; });
}

double item_nanoseconds(const Batch& batch, Index entries) {
  return 30 +
         0.3 * static_cast<double>(entries) * static_cast<double>(batch.source().sizes().x + 4);
}

Index Batch::checked(Index i) const {
  if (i < 0 || i >= size()) throw std::out_of_range("no such problem in the batch");
  return i;
}

}  // namespace gaussib
