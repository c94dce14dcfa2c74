// The solutions of many problems of one size. A single problem is a batch of shape ().
#pragma once

#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

#include "results/bottleneck.hpp"
#include "runtime/stack.hpp"

namespace gaussib {

/// What becomes of a bad problem in a batch.
enum class Errors : std::uint8_t { raise, nan };

struct Policy {
  Errors errors = Errors::raise;
  int threads = 0;  // 0 takes default_threads().
};

/// Methods that take pointers write one result per problem, in row-major order of the batch.
class Batch {
 public:
  Batch(std::shared_ptr<const Source> source, Shape shape, Policy policy = {},
        std::shared_ptr<const Layout> layout = nullptr)
      : source_(std::move(source)),
        shape_(std::move(shape)),
        policy_(policy),
        layout_(std::move(layout)) {}

  const Source& source() const { return *source_; }
  const Shape& shape() const { return shape_; }
  Index size() const { return count_of(shape_); }
  const Policy& policy() const { return policy_; }
  const Layout& layout() const { return layout_or_plain(layout_.get()); }

  /// In a batch, a problem of lower rank is padded with modes of ρ = 0.
  Index modes() const {
    return shape_.empty() ? source_->mode_count(problem(0)) : source_->sizes().modes;
  }

  /// The source's number for item i. They are equal if is_whole().
  Index problem(Index i) const { return chosen_ ? (*chosen_)[static_cast<std::size_t>(i)] : i; }
  bool is_whole() const { return chosen_ == nullptr; }
  Spectrum spectrum(Index i) const { return source_->spectrum(problem(i)); }

  /// Whether `modes=` left a mode out of some item.
  bool is_truncated() const {
    const Sizes sizes = source_->sizes();
    if (sizes.modes == std::min(sizes.x, sizes.y)) return false;
    for (Index i = 0; i < size(); ++i) {
      if (spectrum(i).truncated()) return true;
    }
    return false;
  }

  Bottleneck operator[](Index i) const {
    return Bottleneck(std::in_place, source_, problem(checked(i)), layout_);
  }

  /// The given items, in a new shape. They share this batch's source.
  Batch select(std::vector<Index> items, Shape shape) const {
    if (static_cast<Index>(items.size()) != count_of(shape)) {
      refuse(items.size(), " items do not fill the shape ", to_text(shape));
    }
    for (Index& item : items) item = problem(checked(item));
    Batch selection(source_, std::move(shape), policy_, layout_);
    selection.chosen_ = std::make_shared<const std::vector<Index>>(std::move(items));
    return selection;
  }

  /// The same problems, with X and Y read as windows of a series.
  Batch with_layout(Layout layout) const {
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

  /// Calls body(i). A refusal is reported by index, or under Errors::nan left to fail(i).
  template <class Body, class Fail>
  void attempt(Index i, const Body& body, const Fail& fail) const {
    try {
      body(i);
    } catch (const std::invalid_argument& error) {
      if (!tolerates_errors()) refuse(problem_label(shape_, i), error.what());
      fail(i);
    }
  }

  /// The same for every item, in parallel; each takes about `nanoseconds`.
  template <class Body, class Fail>
  void for_each(double nanoseconds, const Body& body, const Fail& fail) const {
    const Index chunk = chunk_size(nanoseconds);
    const bool calls_blas = nanoseconds > 2000 || source_->sizes().x > 16;
    // A short job would gain little from the BLAS's threads, and can wait milliseconds for them.
    const bool is_short = nanoseconds < 1e6;
    const lapack::SerialBlas serial(calls_blas &&
                                    (size() > chunk || is_short || policy_.threads == 1));
    const int threads = calls_blas ? serial.callers(policy_.threads) : policy_.threads;
    parallel_for(size(), chunk, threads, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) attempt(i, body, fail);
    });
  }

  /// Calls write(i, View) on each item's rows x cols matrix within `out`.
  template <class Write>
  void write_each(Index rows, Index cols, double* out, const Write& write) const {
    const auto item = [=](Index i) { return MatrixMap(out + i * rows * cols, rows, cols); };
    for_each(
        cost(rows * cols), [&](Index i) { write(i, View(item(i))); },
        [&](Index i) { item(i).setConstant(kNaN); });
  }

  void information(double* out) const {
    write_each(1, 1, out,
               [&](Index i, View bits) { bits(0, 0) = source_->information(problem(i)); });
  }

  /// n x count per item: the leading vectors as columns.
  void vectors(Index count, double* out) const {
    if (count < 0 || count > modes()) refuse("asked for ", count, " of ", modes(), " vectors");
    write_each(source_->sizes().x, count, out,
               [&](Index i, const View& columns) { source_->vectors(problem(i), columns); });
  }

  /// n x modes per item: Σx v.
  void patterns(double* out) const {
    write_each(source_->sizes().x, modes(), out, [&](Index i, const View& columns) {
      Scratch v(columns.rows(), columns.cols());
      source_->vectors(problem(i), v);
      source_->times_cov_x(problem(i), v, columns);
    });
  }

  /// Every item at every value.
  void curve(Axis axis, const ConstVectorMap& values, const CurveArrays& out) const {
    const Index count = values.size();
    const double nanoseconds =
        8 + 20 * static_cast<double>(source_->sizes().modes) / static_cast<double>(count + 1);
    const Index chunk = std::max(chunk_size(nanoseconds), 20 * source_->sizes().modes);
    parallel_for(size() * count, chunk, policy_.threads, [&](Index begin, Index end) {
      CurveWriter writer(axis, out.from(begin));
      for (Index i = begin / count; i * count < end; ++i) {
        const Index first = std::max<Index>(begin - i * count, 0);
        const Index last = std::min(end - i * count, count);
        writer.add(spectrum(i), {values.data() + first, last - first},
                   [&](const CurveWalk& walk, double value) {
                     if (tolerates_errors()) return;
                     walk.refuse_unreachable(value, problem_label(shape_, i));
                   });
      }
      writer.flush();
    });
  }

  Curve curve(Axis axis, const ConstVectorView& values) const {
    Curve out(size() * values.size());
    curve(axis, {values.data(), values.size()}, out.arrays());
    return out;
  }

  /// Every item at its own kPlotPoints rates.
  void plot_curve(const CurveArrays& out) const {
    parallel_for(size(), chunk_size(8 * kPlotPoints), policy_.threads, [&](Index begin, Index end) {
      CurveWriter writer(Axis::rate, out.from(begin * kPlotPoints));
      for (Index i = begin; i < end; ++i) {
        const Vector rates = plot_rates(spectrum(i));
        writer.add(spectrum(i), {rates.data(), kPlotPoints}, [](const CurveWalk&, double) {});
      }
      writer.flush();
    });
  }

  /// `columns` holds each Aᵀ, and `noise` each noise covariance or, for the identity, 0 x 0.
  /// Both broadcast to this batch's shape.
  void score(const StackView& columns, const StackView& noise, Score* out) const {
    require_scorable(source_->sizes().x, columns.cols, columns.rows, noise.rows, noise.cols);
    const Stack encoders = Stack::copy_of(columns, shape_, policy_.threads);
    const Stack noises = Stack::copy_of(noise, shape_, policy_.threads);
    for_each(
        4 * cost(columns.rows * columns.cols),
        [&](Index i) { out[i] = score_code(*source_, problem(i), encoders[i], noises[i]); },
        [&](Index i) { out[i] = {kNaN, kNaN, kNaN}; });
  }

  /// Rough nanoseconds for an item's result of `entries` numbers.
  double cost(Index entries) const {
    return 30 + 0.3 * static_cast<double>(entries) * static_cast<double>(source_->sizes().x + 4);
  }

 private:
  bool tolerates_errors() const { return policy_.errors == Errors::nan; }

  Index checked(Index i) const {
    if (i < 0 || i >= size()) throw std::out_of_range("no such problem in the batch");
    return i;
  }

  std::shared_ptr<const Source> source_;
  Shape shape_;
  Policy policy_;
  std::shared_ptr<const Layout> layout_;
  std::shared_ptr<const std::vector<Index>> chosen_;
};

}  // namespace gaussib
