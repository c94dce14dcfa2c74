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
        std::shared_ptr<const Layout> layout = nullptr);

  const Source& source() const { return *source_; }
  const Shape& shape() const { return shape_; }
  Index size() const { return count_of(shape_); }
  const Policy& policy() const { return policy_; }
  const Layout& layout() const { return layout_or_plain(layout_.get()); }

  /// In a batch, a problem of lower rank is padded with modes of ρ = 0.
  Index modes() const;

  /// The source's number for item i. They are equal if is_whole().
  Index problem(Index i) const { return chosen_ ? (*chosen_)[static_cast<std::size_t>(i)] : i; }
  bool is_whole() const { return chosen_ == nullptr; }
  Spectrum spectrum(Index i) const { return source_->spectrum(problem(i)); }

  /// Whether `modes=` left a mode out of some item.
  bool is_truncated() const;

  Bottleneck operator[](Index i) const;

  /// The given items, in a new shape. They share this batch's source.
  Batch select(std::vector<Index> items, Shape shape) const;

  /// The same problems, with X and Y read as windows of a series.
  Batch with_layout(Layout layout) const;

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
    parallel_for(size(), chunk_size(nanoseconds), policy_.threads, [&](Index begin, Index end) {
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

  void information(double* out) const;

  /// n x count per item: the leading vectors as columns.
  void vectors(Index count, double* out) const;

  /// n x modes per item: Σx v.
  void patterns(double* out) const;

  /// Every item at every value.
  void curve(Axis axis, const ConstVectorMap& values, const CurveArrays& out) const;

  Curve curve(Axis axis, const ConstVectorView& values) const;

  /// Every item at its own kPlotPoints rates.
  void plot_curve(const CurveArrays& out) const;

  /// `columns` holds each Aᵀ, and `noise` each noise covariance or, for the identity, 0 x 0.
  /// Both broadcast to this batch's shape.
  void score(const StackView& columns, const StackView& noise, Score* out) const;

  /// Rough nanoseconds for an item's result of `entries` numbers.
  double cost(Index entries) const;

 private:
  bool tolerates_errors() const { return policy_.errors == Errors::nan; }

  Index checked(Index i) const;

  std::shared_ptr<const Source> source_;
  Shape shape_;
  Policy policy_;
  std::shared_ptr<const Layout> layout_;
  std::shared_ptr<const std::vector<Index>> chosen_;
};

}  // namespace gaussib
