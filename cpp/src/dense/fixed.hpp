// One problem whose sizes are known at compile time. Nothing here touches the heap.
#pragma once

#include <array>

#include "dense/explicit.hpp"
#include "dense/small.hpp"
#include "results/bottleneck.hpp"

namespace gaussib {

/// Both the source and the Problem of its BasicBottleneck.
template <int N, int M>
class FixedProblem final : public ExplicitSource {
  static constexpr int kModes = smaller_size(N, M);

 public:
  static constexpr int kSizeX = N;
  static constexpr int kSizeY = M;

  template <class X, class Y, class XY>
  FixedProblem(const X& cov_x, const Y& cov_y, const XY& cov_xy, double precision)
      : x_(cov_x.template cast<double>()),
        y_(cov_y.template cast<double>()),
        yx_(cov_xy.transpose().template cast<double>()) {
    const SmallTolerances tolerances(std::max(N, M), precision);
    const Verdict verdict =
        GAUSSIB_DISPATCH(solve_fixed<N, M>)(x_.data(), y_.data(), yx_.data(), tolerances, modes());
    if (verdict != Verdict::solved) solve_carefully(precision);
  }

  const FixedProblem& source() const { return *this; }
  Index index() const { return 0; }
  const Layout& layout() const { return layout_or_plain(nullptr); }

  Sizes sizes() const override { return {N, M, kModes}; }
  Ranks ranks(Index /*problem*/) const override { return ranks_; }
  Spectrum spectrum(Index /*problem*/) const override {
    return {correlations_.data(), eigenvalues_.data(), kModes, {}};
  }
  const double* all_vectors() const override { return vectors_.data(); }
  ConstMatrixMap given_x(Index /*problem*/) const override { return {x_.data(), N, N}; }
  ConstMatrixMap given_y(Index /*problem*/) const override { return {y_.data(), M, M}; }
  ConstMatrixMap given_yx(Index /*problem*/) const override { return {yx_.data(), M, N}; }

 private:
  ModeArrays modes() { return {correlations_.data(), eigenvalues_.data(), vectors_.data()}; }

  [[gnu::noinline]] void solve_carefully(double precision) {
    const BasicDenseSource<kMaxFixedSize, kMaxFixedSize> dense(
        {strided(x_), strided(y_), strided(yx_.transpose()), precision});
    copy_modes(dense, kModes, modes());
    ranks_ = dense.ranks(0);
  }

  Eigen::Matrix<double, N, N> x_;
  Eigen::Matrix<double, M, M> y_;
  Eigen::Matrix<double, M, N> yx_;
  std::array<double, kModes> correlations_;
  std::array<double, kModes> eigenvalues_;
  std::array<double, std::size_t{N} * kModes> vectors_;
  Ranks ranks_{N, M};
};

}  // namespace gaussib
