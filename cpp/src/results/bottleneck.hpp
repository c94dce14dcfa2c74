// The solution of one problem.
#pragma once

#include <memory>
#include <utility>

#include "results/encoder.hpp"
#include "theory/curve.hpp"
#include "theory/score.hpp"

namespace gaussib {

/// `Problem` holds a source: it has source(), index() and layout(), and the sizes kSizeX and
/// kSizeY, which are Eigen::Dynamic unless known at compile time.
template <class Problem>
class BasicBottleneck {
  static constexpr int kX = Problem::kSizeX;
  static constexpr int kT = smaller_size(kX, Problem::kSizeY);

 public:
  template <class... Arguments>
  explicit BasicBottleneck(std::in_place_t /*tag*/, Arguments&&... arguments)
      : problem_(std::forward<Arguments>(arguments)...) {}

  const Problem& problem() const { return problem_; }
  Spectrum spectrum() const { return source().spectrum(problem_.index()); }
  Index modes() const { return source().mode_count(problem_.index()); }
  Index rank_x() const { return source().ranks(problem_.index()).x; }
  Index rank_y() const { return source().ranks(problem_.index()).y; }

  /// λ, ascending.
  BoundedVector<kT> eigenvalues() const { return ConstVectorMap(spectrum().eigenvalues, modes()); }

  /// ρ, descending.
  BoundedVector<kT> correlations() const {
    return ConstVectorMap(spectrum().correlations, modes());
  }

  BoundedVector<kT> critical_betas() const {
    const Spectrum all = spectrum();
    return BoundedVector<kT>::NullaryExpr(modes(), [&](Index i) { return all[i].critical_beta(); });
  }

  /// I(X;Y) in bits.
  double information() const { return source().information(problem_.index()); }

  /// The rows vᵀ, with vᵀ Σx v = 1: all of them, or the leading `count`.
  Bounded<kT, kX> vectors() const { return vectors(modes()); }
  Bounded<kT, kX> vectors(Index count) const { return columns(count).transpose(); }

  /// The rows (Σx v)ᵀ.
  Bounded<kT, kX> patterns() const {
    Bounded<kX, kT> out(source().sizes().x, modes());
    source().times_cov_x(problem_.index(), columns(modes()), out);
    return out.transpose();
  }

  /// One point of the curve: curve(Beta{10}), curve(Rate{2}) or curve(Relevance{1}).
  Point curve(Target target) const { return point_at(spectrum(), target); }

  Curve curve(Axis axis, const ConstVectorView& values) const {
    Curve out(values.size());
    CurveWriter writer(axis, out.arrays());
    writer.add(spectrum(), {values.data(), values.size()},
               [](const CurveWalk& walk, double value) { walk.refuse_unreachable(value, ""); });
    writer.flush();
    return out;
  }

  /// On a good grid for a plot.
  Curve curve() const { return curve(Axis::rate, plot_rates(spectrum())); }

  BasicEncoder<Problem> encoder(Target target) const { return {problem_, target}; }

  /// Scores T = matrix X + ξ, where ξ has the covariance `noise_cov`, or else the identity.
  template <class Rows>
  Score score(const Eigen::MatrixBase<Rows>& matrix, const ConstView& noise_cov = Matrix()) const {
    require_scorable(source().sizes().x, matrix.rows(), matrix.cols(), noise_cov.rows(),
                     noise_cov.cols());
    Scratch transposed(matrix.cols(), matrix.rows());
    transposed = matrix.transpose();
    return score_code(source(), problem_.index(), transposed, noise_cov);
  }

 private:
  const auto& source() const { return problem_.source(); }

  Bounded<kX, kT> columns(Index count) const {
    if (count < 0 || count > modes()) refuse("asked for ", count, " of ", modes(), " vectors");
    Bounded<kX, kT> out(source().sizes().x, count);
    source().vectors(problem_.index(), out);
    return out;
  }

  Problem problem_;
};

/// One problem of a source that lives on the heap. Copies are cheap.
class SharedProblem {
 public:
  static constexpr int kSizeX = Eigen::Dynamic;
  static constexpr int kSizeY = Eigen::Dynamic;

  explicit SharedProblem(std::shared_ptr<const Source> source, Index index = 0,
                         std::shared_ptr<const Layout> layout = nullptr)
      : source_(std::move(source)), index_(index), layout_(std::move(layout)) {}

  const Source& source() const { return *source_; }
  Index index() const { return index_; }
  const Layout& layout() const { return layout_or_plain(layout_.get()); }

 private:
  std::shared_ptr<const Source> source_;
  Index index_;
  std::shared_ptr<const Layout> layout_;
};

using Bottleneck = BasicBottleneck<SharedProblem>;
using Encoder = BasicEncoder<SharedProblem>;

}  // namespace gaussib
