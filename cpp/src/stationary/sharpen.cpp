#include "stationary/sharpen.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <utility>

#include "linalg/symmetric_eigen.hpp"
#include "state_space/amended_modes.hpp"
#include "state_space/lagged_moments.hpp"

namespace gaussib {

std::shared_ptr<const Source> sharpen(std::shared_ptr<const Source> rough,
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

  // The Rayleigh-Ritz method on the strong modes.
  using linalg::inner_products;
  using linalg::Op;
  using linalg::Side;
  Matrix strong(sizes.x, count);
  rough->vectors(0, strong);
  const linalg::BlockToeplitz cov_x = windows.x();
  linalg::reverse_blocks(strong, cov_x.height());
  const linalg::SplitProduct xv(cov_x, strong);
  const linalg::SplitProduct yv(windows.yx(), strong);
  const Matrix partners = solve_y(yv.sum());
  if (!partners.allFinite()) return rough;
  const Matrix missed = yv.less({windows.y(), partners});
  Matrix conditional = inner_products(strong, xv.less({windows.xy(), partners})) -
                       inner_products(partners + solve_y(missed), missed);
  conditional = 0.5 * (conditional + conditional.transpose()).eval();

  Matrix factor = inner_products(strong, xv.sum());
  if (!conditional.allFinite() || !linalg::cholesky(factor)) return rough;
  linalg::solve_triangular(Side::left, factor, Op::plain, conditional);
  linalg::solve_triangular(Side::right, factor, Op::transposed, conditional);
  Matrix mix(count, count);
  linalg::SymmetricEigen(count, [&](View out) { out = conditional; }, 1).leading_vectors(mix);
  mix.rowwise().reverseInPlace();
  const Vector eigenvalues = inner_products(mix, linalg::times(conditional, mix)).diagonal();
  if (!(eigenvalues.minCoeff() > 0)) return rough;

  auto sharp = std::make_shared<AmendedModes>(rough, 1, modes.count);
  for (Index i = count; i-- > 0;) {
    const Mode next = sharp->spectrum(0)[i + 1];
    const double eigenvalue = std::min(eigenvalues[i], next.eigenvalue);
    sharp->set_mode(0, i, {std::max(std::sqrt(1 - eigenvalue), next.correlation), eigenvalue});
  }
  linalg::solve_triangular(Side::left, factor, Op::transposed, mix);
  strong = linalg::times(strong, mix);
  linalg::reverse_blocks(strong, cov_x.height());
  orient_filters(strong, cov_x.diagonal(0).diagonal());
  sharp->set_leading_vectors(std::move(strong));
  return sharp;
}

}  // namespace gaussib
