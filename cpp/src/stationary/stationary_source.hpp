// The leading modes of a stationary process, without its stacked matrices: block Lanczos on
// Σx⁻¹ Σxy Σy⁻¹ Σyx, with every factor applied by FFT.
#pragma once

#include <algorithm>
#include <atomic>
#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>

#include "dense/solve.hpp"
#include "linalg/krylov.hpp"
#include "linalg/schur.hpp"
#include "stationary/sharpen.hpp"
#include "stationary/white_channels.hpp"

namespace gaussib {

class StationarySource final : public WindowSource {
 public:
  /// Declines windows that are singular or nearly so, and modes that it cannot tell apart; see
  /// found(). `precision` is that of the autocovariance.
  StationarySource(LaggedWindows windows, Index modes, double precision)
      : given_(std::move(windows)),
        input_(given_.moments, given_.input, precision),
        target_(given_.moments, given_.target, precision),
        white_{given_.moments, given_.horizon, input_.readout, target_.readout},
        precision_(precision) {
    const Index n = white_.horizon.past * white_.input.channels();
    const Index m = white_.horizon.future * white_.target.channels();
    const Index most = std::min(n, m);
    const Index count = std::min(modes, most);
    const bool iterates = linalg::BlockLanczos::suits(n, count);
    if (count == 0 || !(iterates || 8 * n <= m)) return;
    const Index columns = iterates ? 6 * linalg::BlockLanczos::block_size(count) : n;
    const Index channels = white_.input.channels() + white_.target.channels();
    require_memory(static_cast<double>(n + m) * static_cast<double>(4 * columns + 40 * channels),
                   "the search for the leading modes", "use shorter windows or fewer modes");
    x_ = Factored::of(white_.x());
    const bool alike = white_.horizon.target.kind == Predicted::Kind::observation && n == m;
    y_ = alike || !x_ ? x_ : Factored::of(white_.y());
    if (y_) search(count, iterates);
  }

  bool found() const { return vectors_.size() > 0; }

  Sizes sizes() const override {
    return {vectors_.rows(), given_.horizon.future * given_.target.channels(), vectors_.cols()};
  }

  Ranks ranks(Index /*problem*/) const override {
    return {static_cast<int>(x_->size()), static_cast<int>(y_->size())};
  }

  Route route(Index /*problem*/) const override { return Route::toeplitz; }
  double precision() const override { return precision_; }

  Spectrum spectrum(Index /*problem*/) const override {
    const Index count = vectors_.cols();
    return {correlations_.data(),
            eigenvalues_.data(),
            count,
            {correlations_[count], eigenvalues_[count]}};
  }

  /// ½ log₂(det Σy / det Σy|x). It costs more than the modes did, so it waits to be asked for.
  double information(Index problem) const override {
    const Spectrum kept = spectrum(problem);
    if (!kept.truncated()) return kept.information();
    if (std::isnan(information_)) {
      const auto pivots = linalg::complement_pivots(white_.x(), white_.y(), white_.yx());
      const double bits =
          pivots ? (y_->inverse.pivots().array() / pivots->array()).log().sum() / kLn2 : kInfinity;
      information_ = std::max(bits, kept.information());
    }
    return information_;
  }

  void vectors(Index /*problem*/, View out) const override { out = vectors_.leftCols(out.cols()); }
  const double* all_vectors() const override { return vectors_.data(); }

  void conditional(Index problem, const ConstView& b, View out) const override {
    Matrix product(b.rows(), b.cols());
    times_cov_x(problem, b, product);
    LaggedWindows mixed = white_;
    mixed.input = given_.input;
    Matrix cross(y_->size(), b.cols());
    Matrix solved(cross.rows(), cross.cols());
    times_newest_first(mixed.yx(), b, cross);
    Buffer<> work;
    y_->inverse.solve(cross, solved, work);
    const Matrix explained = linalg::inner_products(cross, solved);  // Its error cancels below.
    out = linalg::inner_products(b, product) - explained - explained.transpose() +
          y_->covariance_of(solved, work);
  }

  /// Σy⁻¹ b
  Matrix solve_y(const Matrix& b) const {
    Matrix white = target_.to_white(b);
    Buffer<> work;
    y_->inverse.solve(white, white, work);
    return target_.to_filters(white);
  }

 protected:
  LaggedWindows covariances(Index /*problem*/) const override { return given_; }

 private:
  using Op = linalg::Op;

  /// A window's covariance and its inverse.
  struct Factored {
    linalg::FastToeplitz cov;
    linalg::ToeplitzInverse inverse;
    double error;         // the relative error of a solution
    double inverse_norm;  // about the inverse's largest eigenvalue

    static std::shared_ptr<const Factored> of(const linalg::BlockToeplitz& a) {
      auto inverse = linalg::ToeplitzInverse::of(a);
      if (!inverse) return nullptr;
      Factored out{linalg::FastToeplitz(a), std::move(*inverse), 0, 0};
      Matrix probe(a.rows(), 1);
      Matrix solved(a.rows(), 1);
      Matrix back(a.rows(), 1);
      Buffer<> work;
      linalg::fill_with_noise(probe);
      out.inverse.solve(probe, solved, work);
      out.cov.times(Op::plain, solved, back, work);
      out.error = (back - probe).norm() / probe.norm();
      out.inverse_norm = solved.squaredNorm() / std::abs(probe.col(0).dot(solved.col(0)));
      return std::make_shared<const Factored>(std::move(out));
    }

    Index size() const { return inverse.pivots().size(); }

    /// bᵀ Σ b
    Matrix covariance_of(const ConstView& b, Buffer<>& work) const {
      Matrix product(b.rows(), b.cols());
      cov.times(Op::plain, b, product, work);
      const Matrix out = linalg::inner_products(b, product);
      return 0.5 * (out + out.transpose());
    }
  };

  /// The leading ρ², with a bound on the next, and their vectors.
  struct Found {
    Vector squares;
    Matrix vectors;
  };

  void search(Index count, bool iterates) {
    constexpr double kLargestError = 1e-6;
    const double error = std::max({x_->error, y_->error, 4 * kEpsilon});
    const double rounding = error + 8 * precision_ * (x_->inverse_norm + y_->inverse_norm);
    if (!(error < kLargestError && rounding < 0.01)) return;

    const linalg::FastToeplitz yx(white_.yx());
    Buffer<> work;
    const double tolerance = std::max(linalg::KrylovLimits().tolerance, 10 * error);
    std::optional<Found> found =
        iterates ? by_lanczos(yx, count, tolerance, work) : by_whole_past(yx, count, work);
    if (!found) return;
    const double largest = found->squares[0];
    if (largest > 1 + 1e4 * rounding) {
      refuse("autocov is not positive semidefinite: it implies a correlation of ",
             std::sqrt(largest), " between the windows");
    }
    if (1 - largest < 10 * rounding) return;  // Whether λ is zero takes the dense solver.

    Index resolved = 0;
    while (resolved < count && found->squares[resolved] > error * largest + 1e-100) ++resolved;
    correlations_.setZero(count + 1);
    eigenvalues_.setOnes(count + 1);
    if (resolved > 0) refine(yx, found->vectors.leftCols(resolved), work);
    if (const double next = found->squares[count];
        count < y_->size() && next > 2 * tolerance * largest + 1e-100) {
      correlations_[count] = std::min(std::sqrt(next), correlations_[count - 1]);
      eigenvalues_[count] = std::max(1 - next, eigenvalues_[count - 1]);
    }
    vectors_ = input_.to_filters(found->vectors);
    linalg::reverse_blocks(vectors_, input_.cov.rows());
    orient_filters(vectors_, input_.cov.diagonal());
  }

  // out = Σxy Σy⁻¹ Σyx in
  void times_explained(const linalg::FastToeplitz& yx, const ConstView& in, const View& out,
                       Buffer<>& work) const {
    Matrix future(y_->size(), in.cols());
    yx.times(Op::plain, in, future, work);
    y_->inverse.solve(future, future, work);
    yx.times(Op::transposed, future, out, work);
    check_interrupt();
  }

  std::optional<Found> by_lanczos(const linalg::FastToeplitz& yx, Index count, double tolerance,
                                  Buffer<>& work) const {
    const auto apply = [&](const ConstView& in, const View& out) {
      times_explained(yx, in, out, work);
      x_->inverse.solve(out, out, work);
    };
    const auto metric = [&](const ConstView& in, const View& out) {
      x_->cov.times(Op::plain, in, out, work);
    };
    const Index products =
        std::max<Index>(x_->size() / linalg::BlockLanczos::block_size(count), 12);
    const linalg::BlockLanczos lanczos(x_->size(), count, apply, metric, {tolerance, products});
    if (!lanczos.converged()) return std::nullopt;
    Found found{Vector::Constant(count + 1, lanczos.next_value()), lanczos.vectors()};
    for (Index i = 0; i < count; ++i) found.squares[i] = lanczos.value(i);
    return found;
  }

  // For a short past beside a long future.
  std::optional<Found> by_whole_past(const linalg::FastToeplitz& yx, Index count,
                                     Buffer<>& work) const {
    const Index n = x_->size();
    Matrix factor(n, n);
    white_.x().write(factor);
    if (!linalg::cholesky(factor)) return std::nullopt;
    Matrix whitening = Matrix::Identity(n, n);
    linalg::solve_triangular(linalg::Side::left, factor, Op::transposed, whitening);
    Matrix explained(n, n);
    times_explained(yx, whitening, explained, work);
    const auto write = [&](View out) { out = linalg::inner_products(whitening, explained); };
    const linalg::SymmetricEigen eigen(n, write, 1);
    Found found{Vector::Zero(count + 1), Matrix(n, count)};
    for (Index i = 0; i < std::min(n, count + 1); ++i) found.squares[i] = eigen.value(i);
    eigen.leading_vectors(found.vectors);
    found.vectors = linalg::times(whitening, found.vectors);
    return found;
  }

  // Solves the small problem of these vectors and their partners in Y. Its covariances take no
  // inverse, so the inverses' errors enter the modes only to second order.
  void refine(const linalg::FastToeplitz& yx, View vectors, Buffer<>& work) {
    const Index count = vectors.cols();
    Matrix cross(y_->size(), count);
    Matrix partners(cross.rows(), count);
    yx.times(Op::plain, vectors, cross, work);
    y_->inverse.solve(cross, partners, work);
    const Matrix cov_x = x_->covariance_of(vectors, work);
    const Matrix cov_y = y_->covariance_of(partners, work);
    const Matrix cov_xy = linalg::inner_products(cross, partners);
    const DenseSource small({strided(cov_x), strided(cov_y), strided(cov_xy)}, kAllModes, 1);
    const Spectrum modes = small.spectrum(0);
    correlations_.head(modes.count) = ConstVectorMap(modes.correlations, modes.count);
    eigenvalues_.head(modes.count) = ConstVectorMap(modes.eigenvalues, modes.count);
    Matrix mix(count, modes.count);
    small.vectors(0, mix);
    vectors.leftCols(modes.count) = linalg::times(vectors, mix);
  }

  LaggedWindows given_;
  WhiteChannels input_;
  WhiteChannels target_;
  LaggedWindows white_;
  double precision_;
  std::shared_ptr<const Factored> x_;
  std::shared_ptr<const Factored> y_;
  Vector correlations_;
  Vector eigenvalues_;
  Matrix vectors_;
  mutable std::atomic<double> information_{kNaN};
};

/// The source for the windows of a stationary process, by the cheapest route that is sure.
inline std::shared_ptr<const Source> solve_windows(const LaggedWindows& windows,
                                                   const Options& options) {
  constexpr Index kWorthStructure = 128;
  const ThreadLimit limit(options.threads);
  const Index n = windows.horizon.past * windows.input.channels();
  const Index m = windows.horizon.future * windows.target.channels();
  const bool tries_structure = options.modes != kAllModes || 8 * std::min(n, m) <= std::max(n, m);
  if (tries_structure && std::max(n, m) >= kWorthStructure) {
    auto source = std::make_shared<StationarySource>(windows, options.modes, options.precision);
    if (source->found()) {
      return sharpen(source, windows, [&](const Matrix& b) { return source->solve_y(b); });
    }
  }
  const auto size = static_cast<double>(n + m);
  require_memory(1.5 * size * size, "the stacked covariances",
                 tries_structure ? "they are needed because the windows are nearly singular or the "
                                   "modes many, so add sensor noise or use shorter windows"
                                 : "ask for the leading `modes` only");
  Storage<> x(n, n);
  Storage<> y(m, m);
  Storage<> yx(m, n);
  windows.write_x(x);
  windows.write_y(y);
  windows.write_yx(yx);
  std::shared_ptr<const Source> dense;
  try {
    dense = solve_large({strided(x), strided(y), strided(yx.transpose()), options.precision},
                        options.modes, options.threads);
  } catch (const std::invalid_argument& error) {
    refuse("autocov is not positive semidefinite over these windows: ", error.what());
  }
  std::optional<bool> is_factored;
  return sharpen(dense, windows, [&](Matrix b) {
    if (!is_factored) is_factored = linalg::cholesky(y);
    if (!*is_factored) return Matrix(b.setConstant(kNaN));
    linalg::solve_triangular(linalg::Side::left, y, linalg::Op::plain, b);
    linalg::solve_triangular(linalg::Side::left, y, linalg::Op::transposed, b);
    return b;
  });
}

}  // namespace gaussib
