// The strong modes of a stationary process to the last digit of its autocovariance. As 1 - ρ², a λ
// is off by a few ε. It is also the variance of vᵀX - wᵀY, for the partner w = Σy⁻¹ Σyx v, and
// errors in v and w enter that only to second order.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <utility>

#include "linalg/symmetric_eigen.hpp"
#include "state_space/amended_modes.hpp"
#include "state_space/lagged_moments.hpp"

namespace gaussib {

class SharpenedModes final : public AmendedModes {
 public:
  /// Σy⁻¹ b, or NaN.
  using SolveY = std::function<Matrix(Matrix b)>;

  /// `rough` itself if it has no strong mode, or a singular window.
  static std::shared_ptr<const Source> of(std::shared_ptr<const Source> rough,
                                          const LaggedWindows& windows, const SolveY& solve_y) {
    constexpr double kStrong = 0.5;
    const Sizes sizes = rough->sizes();
    const Spectrum modes = rough->spectrum(0);
    const Index affordable = std::min(modes.count, std::max<Index>(sizes.x / 16, 4));
    Index count = 0;
    while (count < affordable && modes[count].eigenvalue < kStrong) ++count;
    const Ranks ranks = rough->ranks(0);
    if (count == 0 || modes[0].eigenvalue == 0 || ranks.x < sizes.x || ranks.y < sizes.y) {
      return rough;
    }
    auto sharp = std::make_shared<SharpenedModes>(rough, count);
    if (!sharp->sharpen(windows, solve_y)) return rough;
    return sharp;
  }

  SharpenedModes(const std::shared_ptr<const Source>& rough, Index count)
      : AmendedModes(rough, 1, rough->spectrum(0).count), strong_(rough->sizes().x, count) {
    rough->vectors(0, strong_);
  }

  double information(Index problem) const override {
    const Spectrum kept = spectrum(problem);
    return std::max(kept.information(), kept.truncated() ? AmendedModes::information(problem) : 0);
  }

  void vectors(Index problem, View out) const override {
    const Index count = std::min(out.cols(), strong_.cols());
    if (out.cols() > count) AmendedModes::vectors(problem, out);
    out.leftCols(count) = strong_.leftCols(count);
  }

 private:
  // The Rayleigh-Ritz method on the strong modes.
  bool sharpen(const LaggedWindows& windows, const SolveY& solve_y) {
    using linalg::inner_products;
    using linalg::Op;
    using linalg::Side;
    const Index count = strong_.cols();
    const linalg::BlockToeplitz cov_x = windows.x();
    linalg::reverse_blocks(strong_, cov_x.height());
    const linalg::SplitProduct xv(cov_x, strong_);
    const linalg::SplitProduct yv(windows.yx(), strong_);
    const Matrix partners = solve_y(yv.sum());
    if (!partners.allFinite()) return false;
    const Matrix missed = yv.less({windows.y(), partners});
    Matrix conditional = inner_products(strong_, xv.less({windows.xy(), partners})) -
                         inner_products(partners + solve_y(missed), missed);
    conditional = 0.5 * (conditional + conditional.transpose()).eval();

    Matrix factor = inner_products(strong_, xv.sum());
    if (!conditional.allFinite() || !linalg::cholesky(factor)) return false;
    linalg::solve_triangular(Side::left, factor, Op::plain, conditional);
    linalg::solve_triangular(Side::right, factor, Op::transposed, conditional);
    Matrix mix(count, count);
    linalg::SymmetricEigen(count, [&](View out) { out = conditional; }, 1).leading_vectors(mix);
    mix.rowwise().reverseInPlace();
    const Vector eigenvalues = inner_products(mix, linalg::times(conditional, mix)).diagonal();
    if (!(eigenvalues.minCoeff() > 0)) return false;

    for (Index i = count; i-- > 0;) {
      const Mode next = spectrum(0)[i + 1];
      const double eigenvalue = std::min(eigenvalues[i], next.eigenvalue);
      set_mode(0, i, {std::max(std::sqrt(1 - eigenvalue), next.correlation), eigenvalue});
    }
    linalg::solve_triangular(Side::left, factor, Op::transposed, mix);
    strong_ = linalg::times(strong_, mix);
    linalg::reverse_blocks(strong_, cov_x.height());
    orient_filters(strong_, cov_x.diagonal(0).diagonal());
    return true;
  }

  Matrix strong_;  // the vectors
};

}  // namespace gaussib
