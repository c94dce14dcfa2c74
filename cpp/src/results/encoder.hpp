// The optimal encoder at one point of one problem's curve.
#pragma once

#include <random>

#include "linalg/fir.hpp"
#include "results/layout.hpp"
#include "theory/code.hpp"
#include "theory/point.hpp"

namespace gaussib {

/// `Problem` is as for BasicBottleneck. With sizes known at compile time, only `transform`
/// allocates.
template <class Problem>
class BasicEncoder {
  static constexpr int kX = Problem::kSizeX;
  static constexpr int kY = Problem::kSizeY;
  static constexpr int kT = smaller_size(kX, kY);

 public:
  BasicEncoder(const Problem& problem, Target target) : problem_(problem) {
    const Source& source = problem_.source();
    const Spectrum spectrum = source.spectrum(problem_.index());
    point_ = point_at(spectrum, target);
    alphas_.resize(dimension());
    columns_.resize(source.sizes().x, dimension());
    write_alphas(spectrum, point_, alphas_);
    write_encoder(source, problem_.index(), alphas_, dimension(), columns_);
  }

  double beta() const { return point_.beta; }
  double rate() const { return point_.rate; }
  double relevance() const { return point_.relevance; }
  Index dimension() const { return static_cast<Index>(point_.dimension); }
  const BoundedVector<kT>& alphas() const { return alphas_; }
  const Layout& layout() const { return problem_.layout(); }

  /// The active rows of A.
  Bounded<kT, kX> matrix() const { return columns_.transpose(); }

  Bounded<kT, kT> cov_t() const { return get<kT, kT>(&Code::cov_t, dimension(), dimension()); }
  Bounded<kT, kX> cov_tx() const {
    return get<kX, kT>(&Code::cov_xt, n(), dimension()).transpose();
  }
  Bounded<kT, kY> cov_ty() const {
    return get<kY, kT>(&Code::cov_yt, m(), dimension()).transpose();
  }
  Bounded<kX, kX> cov_x_given_t() const { return get<kX, kX>(&Code::cov_x_given_t, n(), n()); }
  Bounded<kY, kY> cov_y_given_t() const { return get<kY, kY>(&Code::cov_y_given_t, m(), m()); }

  /// A (x - mean), without noise.
  BoundedVector<kT> encode(const ConstVectorView& x) const {
    if (x.size() != n()) refuse("x must have ", n(), " entries; found ", x.size());
    if (layout().mean_x.size() == 0) return columns_.transpose().lazyProduct(x);
    return columns_.transpose().lazyProduct(x - layout().mean_x);
  }

  /// The same, with unit noise drawn from a standard random engine.
  template <class Engine>
  BoundedVector<kT> encode(const ConstVectorView& x, Engine& engine) const {
    BoundedVector<kT> t = encode(x);
    std::normal_distribution<double> normal;
    for (double& entry : t) entry += normal(engine);
    return t;
  }

  /// The code, without noise, of every whole window of a series (time x channels).
  /// Row i belongs to the window that ends at sample i + past - 1.
  template <class Series>
  Matrix transform(const Eigen::MatrixBase<Series>& series, int threads = 0) const {
    Matrix out(dimension(), linalg::window_count(series.rows(), series.cols(), layout().past, n()));
    linalg::filter_windows(series, code().columns, layout().mean_x,
                           {out.data(), out.rows(), out.cols()}, threads);
    return out.transpose();
  }

  /// E[Y | t]
  BoundedVector<kY> predict(const ConstVectorView& t) const {
    return decode<kY>(&Code::predictor, m(), layout().mean_y, t);
  }

  /// E[X | t]
  BoundedVector<kX> reconstruct(const ConstVectorView& t) const {
    return decode<kX>(&Code::reconstructor, n(), layout().mean_x, t);
  }

 private:
  using Quantity = void (Code::*)(View) const;

  Index n() const { return columns_.rows(); }
  Index m() const { return problem_.source().sizes().y; }

  Code code() const {
    return {problem_.source(),
            problem_.index(),
            {alphas_.data(), dimension()},
            {columns_.data(), n(), dimension()}};
  }

  template <int MaxRows, int MaxCols>
  Bounded<MaxRows, MaxCols> get(Quantity quantity, Index rows, Index cols) const {
    Bounded<MaxRows, MaxCols> out(rows, cols);
    (code().*quantity)(out);
    return out;
  }

  template <int MaxSize>
  BoundedVector<MaxSize> decode(Quantity gain, Index size, const Vector& mean,
                                const ConstVectorView& t) const {
    if (t.size() != dimension()) refuse("t must have ", dimension(), " entries; found ", t.size());
    BoundedVector<MaxSize> estimate = get<MaxSize, kT>(gain, size, dimension()).lazyProduct(t);
    if (mean.size() > 0) estimate += mean;
    return estimate;
  }

  Problem problem_;
  Point point_{};
  BoundedVector<kT> alphas_;
  Bounded<kX, kT> columns_;
};

}  // namespace gaussib
