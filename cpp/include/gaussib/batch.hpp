// The solutions of many problems of one size.
#pragma once

#include <memory>
#include <vector>

#include "gaussib/bottleneck.hpp"
#include "gaussib/options.hpp"

namespace gaussib {

/// What solve_batch() and bottlenecks() give. A single problem is a batch of shape {}. Copies are
/// cheap, and any number of threads may use one at once.
///
/// A method that takes a pointer writes there a column-major result for each item, one after
/// another, and works on several threads.
class GAUSSIB_API Batch {
 public:
  /// The lengths of the batch's axes.
  const Shape& shape() const { return shape_; }

  /// The number of items, which is their product.
  Index size() const { return size_; }

  /// The modes of each item. One of lower rank is padded with modes of ρ = 0.
  Index modes() const;

  /// The policy that it was solved under.
  const Policy& policy() const { return policy_; }

  /// Whether Options::modes left a mode out of some item.
  bool is_truncated() const;

  /// Item i, in row-major order. Throws std::out_of_range if there is none.
  Bottleneck operator[](Index i) const { return Bottleneck(std::in_place, item(i)); }

  /// The given items, in a new shape. They share this batch's numbers.
  Batch select(std::vector<Index> items, Shape shape) const;

  /// I(X;Y) in bits: one number for each item.
  void information(double* out) const;

  /// The leading vectors as columns: n x count for each item.
  void vectors(Index count, double* out) const;

  /// The patterns Σx v as columns: n x modes() for each item.
  void patterns(double* out) const;

  /// Every item's curve at every value.
  Curve curve(Axis axis, const MatrixIn& values) const {
    Curve points(size() * values.size());
    curve(axis, values, points.arrays());
    return points;
  }

  /// The same, in the caller's room.
  void curve(Axis axis, const MatrixIn& values, const CurveArrays& out) const;

  /// Every item's curve at its own kPlotPoints rates.
  void plot_curve(const CurveArrays& out) const;

  /// One Score for each item. `columns` holds each code's Aᵀ, and `noise` each noise covariance or,
  /// for the identity, 0 x 0. Both broadcast to this batch's shape.
  void score(const StackView& columns, const StackView& noise, Score* out) const;

  // The rest is for the library's own use.

  Batch(std::shared_ptr<const Source> source, Shape shape, Policy policy = {},
        std::shared_ptr<const Layout> layout = nullptr);
  const Source& source() const { return *source_; }
  const Layout& layout() const;
  Spectrum spectrum(Index i) const;

  /// The same problems, with X and Y read as windows of a series.
  Batch with_layout(Layout layout) const;

  /// The source's number for item i. They are equal if is_whole().
  Index problem(Index i) const { return chosen_ ? (*chosen_)[static_cast<std::size_t>(i)] : i; }
  bool is_whole() const { return chosen_ == nullptr; }

 private:
  Index checked(Index i) const;
  detail::SharedProblem item(Index i) const;

  std::shared_ptr<const Source> source_;
  Shape shape_;
  Index size_;
  Policy policy_;
  std::shared_ptr<const Layout> layout_;
  std::shared_ptr<const std::vector<Index>> chosen_;
};

/// How well the code that is optimal for one problem serves another. Each item of `designed_for`
/// gives its encoder at `rate`. That is scored on each item of `used_on`, with its gain changed to
/// keep the same rate there. `out` takes used_on.size() scores for each encoder in turn.
GAUSSIB_API void transfer(const Batch& designed_for, const Batch& used_on, double rate, Score* out);

}  // namespace gaussib
