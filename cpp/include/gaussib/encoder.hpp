// The optimal code at one point of the curve: T = A (X - mean) + ξ, where ξ has unit covariance.
#pragma once

#include "gaussib/detail/noise.hpp"
#include "gaussib/detail/problem.hpp"

namespace gaussib {

/// What Bottleneck::encoder returns. X has n variables, Y has m, and k modes are active. Row i of A
/// is αᵢ vᵢᵀ, with αᵢ² = (β ρᵢ² - 1) / λᵢ.
///
/// An encoder keeps its problem alive. That of a fixed-size problem lives on the stack, and only
/// its `transform` allocates.
template <class Problem>
class BasicEncoder {
  static constexpr int kX = Problem::kSizeX;
  static constexpr int kY = Problem::kSizeY;
  static constexpr int kT = Problem::kModes;
  using Covariance = detail::EncoderView::Covariance;

 public:
  /// As Bottleneck::encoder.
  BasicEncoder(const Problem& problem, Target target, Status* status = nullptr)
      : problem_(problem),
        point_(problem.view().write_encoder(target, alphas_, columns_, status)) {}

  /// The trade-off at which this code minimises rate - β relevance.
  double beta() const { return point_.beta; }

  /// I(X;T) in bits.
  double rate() const { return point_.rate; }

  /// I(T;Y) in bits.
  double relevance() const { return point_.relevance; }

  /// k, which is 0 at a rate of 0.
  Index dimension() const { return alphas_.size(); }

  /// The k weights α.
  const BoundedVector<kT>& alphas() const { return alphas_; }

  /// A, k x n.
  Bounded<kT, kX> matrix() const { return columns_.transpose(); }

  /// How many samples of a series make X, newest first: index = age * channels + channel. It is 1
  /// for given covariances.
  Index past() const { return problem_.view().past(); }

  /// The mean of X, which only a recording has. Empty stands for zero.
  ConstVectorMap mean() const { return problem_.view().mean_x().vector(); }

  /// ΣT = A Σx Aᵀ + I, k x k.
  Bounded<kT, kT> cov_t() const { return covariance<kT, kT>(Covariance::t); }

  /// ΣTX = A Σx, k x n.
  Bounded<kT, kX> cov_tx() const { return covariance<kT, kX>(Covariance::tx); }

  /// ΣTY = A Σxy, k x m.
  Bounded<kT, kY> cov_ty() const { return covariance<kT, kY>(Covariance::ty); }

  /// Σx|T = Σx - ΣXT ΣT⁻¹ ΣTX, n x n.
  Bounded<kX, kX> cov_x_given_t() const { return covariance<kX, kX>(Covariance::x_given_t); }

  /// Σy|T = Σy - ΣYT ΣT⁻¹ ΣTY, m x m.
  Bounded<kY, kY> cov_y_given_t() const { return covariance<kY, kY>(Covariance::y_given_t); }

  /// A (x - mean), without noise.
  BoundedVector<kT> encode(const MatrixIn& x, Status* status = nullptr) const {
    BoundedVector<kT> t;
    view().encode(x, t, status);
    return t;
  }

  /// The same, with unit noise drawn from a standard random engine.
  template <class Engine, class = typename Engine::result_type>
  BoundedVector<kT> encode(const MatrixIn& x, Engine& engine, Status* status = nullptr) const {
    BoundedVector<kT> t = encode(x, status);
    detail::Noise(engine).add_to(t.data(), t.size());
    return t;
  }

  /// The code, without noise, of every whole window of a series: from time x channels to
  /// (time - past + 1) x k. Row i belongs to the window that ends at sample i + past - 1.
  Matrix transform(const MatrixIn& series, int threads = 0) const {
    Matrix codes;
    view().transform(series, threads, codes);
    return codes;
  }

  /// E[Y | t], the best guess of Y from a noisy code.
  BoundedVector<kY> predict(const MatrixIn& t, Status* status = nullptr) const {
    BoundedVector<kY> y;
    view().predict(t, y, status);
    return y;
  }

  /// E[X | t], the same for X.
  BoundedVector<kX> reconstruct(const MatrixIn& t, Status* status = nullptr) const {
    BoundedVector<kX> x;
    view().reconstruct(t, x, status);
    return x;
  }

  /// For the library's own use.
  detail::EncoderView view() const {
    return {problem_.view(), point_, alphas_.data(), columns_.data()};
  }

 private:
  template <int MaxRows, int MaxCols>
  Bounded<MaxRows, MaxCols> covariance(Covariance which) const {
    Bounded<MaxRows, MaxCols> out;
    view().write(which, out);
    return out;
  }

  Problem problem_;
  BoundedVector<kT> alphas_;
  Bounded<kX, kT> columns_;
  Point point_;
};

/// The encoder of a problem whose sizes are known at run time.
using Encoder = BasicEncoder<detail::SharedProblem>;

}  // namespace gaussib
