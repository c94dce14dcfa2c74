// A checked pair of covariances, as factors, and their cross-covariance.
#pragma once

#include <algorithm>
#include <cmath>

#include "dense/whitener.hpp"
#include "linalg/backend.hpp"
#include "runtime/memory.hpp"
#include "runtime/parallel.hpp"
#include "theory/source.hpp"

namespace gaussib {

/// One problem as its caller holds it.
struct Covariances {
  StridedMap x;
  StridedMap y;
  StridedMap xy;
  double precision = kEpsilon;  // of the entries; float32 is also recognised from the values

  Tolerance tolerance() const;
};

void require_matching_sizes(Index x_rows, Index x_cols, Index y_rows, Index y_cols, Index xy_rows,
                            Index xy_cols);

/// Holds Lx, Ly and Σyx, and serves the covariances from them. Classes that derive from it add the
/// modes: the singular values of Mᵀ = Ly⁻¹ Σyx Lx⁻ᵀ are the canonical correlations
/// (theory/modes.hpp).
template <int MaxX = Eigen::Dynamic, int MaxY = Eigen::Dynamic>
class WhitenedSource : public Source {
 protected:
  using Op = linalg::Op;
  using Side = linalg::Side;

 public:
  Ranks ranks(Index /*problem*/) const override {
    return {static_cast<int>(x_.rank()), static_cast<int>(y_.rank())};
  }

  double precision() const override { return tolerance_.precision; }

  void cov_x(Index /*problem*/, View out) const override { x_.covariance(out); }
  void cov_y(Index /*problem*/, View out) const override { y_.covariance(out); }

  void cov_yx(Index /*problem*/, View out) const override {
    for (Index j = 0; j < x_.size(); ++j) out.col(x_.variable(j)) = cov_yx_.col(j);
    y_.restore_order(out);
  }

  void times_cov_x(Index /*problem*/, const ConstView& b, View out) const override {
    x_.to_white(b, out);
    x_.colour(out);
  }

  void times_cov_yx(Index /*problem*/, const ConstView& b, View out) const override {
    if (x_.is_in_order()) {
      linalg::multiply(cov_yx_, Op::plain, b, Op::plain, out);
    } else {
      Scratch ordered(b.rows(), b.cols());
      x_.apply_order(b, ordered);
      linalg::multiply(cov_yx_, Op::plain, ordered, Op::plain, out);
    }
    y_.restore_order(out);
  }

  void conditional(Index /*problem*/, const ConstView& b, View out) const override {
    Scratch white(b.rows(), b.cols());
    Scratch explained(y_.rank(), b.cols());
    x_.to_white(b, white);
    times_cross(white.topRows(x_.rank()), explained);
    linalg::multiply(white, Op::transposed, white, Op::plain, out);
    linalg::multiply(explained, Op::transposed, explained, Op::plain, out, -1, 1);
  }

 protected:
  /// Checks and factors the covariances.
  WhitenedSource(const Covariances& given, int threads)
      : tolerance_(given.tolerance()), threads_(threads), cov_yx_(given.y.rows(), given.x.rows()) {
    const ThreadLimit limit(threads);
    factor_both(given);
    read_cross(given.xy);
    if (y_.rank() < y_.size()) require_dependent_y_to_fit();
    if (x_.rank() < x_.size()) require_dependent_x_to_fit();
  }

  /// Σyx in the whiteners' order, and its part for the independent variables.
  const auto& ordered_cross() const { return cov_yx_; }
  auto independent_cross() const { return cov_yx_.topLeftCorner(y_.rank(), x_.rank()); }

  /// A copy of Mᵀ.
  Matrix white_cross() const {
    Matrix white = independent_cross();
    whiten(white);
    return white;
  }

  /// Returns use(Mᵀ). To save memory, Mᵀ takes the place of Σyx, which is then read again.
  template <class Use>
  auto with_white_cross(const Covariances& given, const Use& use) {
    whiten(cov_yx_.topLeftCorner(y_.rank(), x_.rank()));
    auto result = use(independent_cross());
    read_cross(given.xy);
    return result;
  }

  /// out = Mᵀ u
  void times_cross(const ConstView& u, View out) const {
    Scratch filters(u.rows(), u.cols());
    filters = u;
    linalg::solve_triangular(Side::left, x_.triangle(), Op::transposed, filters);
    linalg::multiply(independent_cross(), Op::plain, filters, Op::plain, out);
    linalg::solve_triangular(Side::left, y_.triangle(), Op::plain, out);
  }

  /// No larger λ is ever taken for zero.
  static constexpr double kLargestRounded = 0.01;

  /// Writes the modes for the descending squares ρ²; white_vectors(View) gives their directions.
  /// A λ within the reach of rounding along its own direction becomes 0. One far below is refused.
  template <class WhiteVectors>
  void write_modes(const ConstVectorView& squares, const WhiteVectors& white_vectors,
                   VectorView correlations, VectorView eigenvalues) const {
    if (squares.size() > 0 && !std::isfinite(squares[0])) refuse_correlation(kInfinity);
    const double reach = tolerance_.rounding * (1 + 100 * (x_.inverse_norm() + y_.inverse_norm()));
    Index suspects = 0;
    for (Index i = 0; i < squares.size(); ++i) {
      const double square = baseline::resolved_square(squares[i], squares[0]);
      correlations[i] = std::sqrt(square);
      eigenvalues[i] = 1 - square;
      if (eigenvalues[i] <= std::min(reach, kLargestRounded)) suspects = i + 1;
    }
    if (suspects == 0) return;

    Scratch u(x_.rank(), suspects);
    Scratch w(y_.rank(), suspects);
    Scratch sensitivity(suspects, 1);
    white_vectors(u);
    times_cross(u, w);
    w.colwise().normalize();
    sensitivity.setZero();
    x_.add_sensitivities(u, sensitivity.col(0));
    y_.add_sensitivities(w, sensitivity.col(0));
    Index exact = 0;
    for (Index i = 0; i < suspects; ++i) {
      const double band = tolerance_.rounding + 8 * tolerance_.precision * sensitivity(i, 0);
      if (!(eigenvalues[i] >= -band * tolerance_.margin())) refuse_correlation(correlations[i]);
      if (eigenvalues[i] <= band) exact = i + 1;
    }
    correlations.head(exact).setOnes();
    eigenvalues.head(exact).setZero();
  }

  int threads() const { return threads_; }
  const Whitener<MaxX>& x() const { return x_; }
  const Whitener<MaxY>& y() const { return y_; }

 private:
  void factor_both(const Covariances& given) {
    const auto [smaller, larger] = std::minmax({given.x.rows(), given.y.rows()});
    const auto factor_x = [&] { x_ = Whitener<MaxX>(given.x, "cov_x", tolerance_, threads_); };
    const auto factor_y = [&] { y_ = Whitener<MaxY>(given.y, "cov_y", tolerance_, threads_); };
    // Factors of like size each take half the threads, which is less waiting than taking turns.
    const bool side_by_side = 5 * smaller > 4 * larger && smaller >= 160;
    parallel_for(2, side_by_side ? 1 : 2, 0, [&](Index begin, Index end) {
      if (begin == 0) factor_x();
      if (end == 2) factor_y();
    });
  }

  void whiten(const View& cross) const {
    linalg::solve_triangular(Side::left, y_.triangle(), Op::plain, cross);
    linalg::solve_triangular(Side::right, x_.triangle(), Op::transposed, cross);
  }

  // No correlation may be far above 1, which also rules out NaN and any later overflow.
  void read_cross(const StridedMap& xy) {
    constexpr Index kTile = 8;
    const Index m = y_.size();
    const Index tile = std::abs(xy.colStride()) <= std::abs(xy.rowStride()) ? m : kTile;
    const auto read = [&](Index begin, Index end) {
      for (Index first = 0; first < m; first += tile) {
        for (Index j = begin; j < end; ++j) {
          const double* row = xy.data() + x_.variable(j) * xy.rowStride();
          const double bound = 1.01 * x_.deviation(j);
          for (Index i = first; i < std::min(m, first + tile); ++i) {
            const double entry = cov_yx_(i, j) = row[y_.variable(i) * xy.colStride()];
            if (std::abs(entry) <= bound * y_.deviation(i)) continue;
            linalg::require_finite(xy, "cov_xy");
            refuse_correlation(std::abs(entry) / x_.deviation(j) / y_.deviation(i));
          }
        }
      }
    };
    parallel_for(x_.size(), chunk_size(static_cast<double>(m)), threads_, read);
  }

  // A dependent variable's covariances must follow from those of the rest.
  void require_dependent_y_to_fit() const {
    Scratch weights(y_.size() - y_.rank(), y_.rank());
    Scratch misfit(weights.rows(), x_.size());
    y_.dependence(weights);
    misfit = cov_yx_.bottomRows(weights.rows());
    linalg::multiply(weights, Op::plain, cov_yx_.topRows(y_.rank()), Op::plain, misfit, -1, 1);
    for (Index j = 0; j < misfit.cols(); ++j) {
      for (Index i = 0; i < misfit.rows(); ++i) {
        const double bound = allowed_misfit() * y_.deviation(y_.rank() + i) * x_.deviation(j);
        if (!(std::abs(misfit(i, j)) <= bound)) refuse_dependent("Y", y_.variable(y_.rank() + i));
      }
    }
  }

  void require_dependent_x_to_fit() const {
    Scratch weights(x_.size() - x_.rank(), x_.rank());
    Scratch misfit(y_.rank(), weights.rows());
    x_.dependence(weights);
    misfit = cov_yx_.topRightCorner(y_.rank(), weights.rows());
    linalg::multiply(independent_cross(), Op::plain, weights, Op::transposed, misfit, -1, 1);
    linalg::solve_triangular(Side::left, y_.triangle(), Op::plain, misfit);
    for (Index j = 0; j < misfit.cols(); ++j) {
      if (!(misfit.col(j).array().abs() <= allowed_misfit() * x_.deviation(x_.rank() + j)).all()) {
        refuse_dependent("X", x_.variable(x_.rank() + j));
      }
    }
  }

  double allowed_misfit() const { return std::sqrt(tolerance_.rounding * tolerance_.margin()); }

  [[noreturn]] static void refuse_correlation(double correlation) {
    refuse("cov_xy is too large for cov_x and cov_y: it implies a correlation of ", correlation,
           ", above 1, so the joint covariance is not positive semidefinite");
  }

  [[noreturn]] static void refuse_dependent(const char* side, Index variable) {
    refuse("cov_xy does not fit cov_x and cov_y: variable ", variable, " of ", side,
           " is a combination of the others but its covariances are not, so the joint covariance "
           "is not positive semidefinite");
  }

  Tolerance tolerance_;
  int threads_;
  Whitener<MaxX> x_;
  Whitener<MaxY> y_;
  Storage<MaxY, MaxX> cov_yx_;
};

extern template class WhitenedSource<>;
extern template class WhitenedSource<kMaxFixedSize, kMaxFixedSize>;

}  // namespace gaussib
