#include "dense/solve.hpp"

#include "dense/batch_solver.hpp"
#include "dense/leading.hpp"

namespace gaussib {

Batch solve_batch(const StackView& cov_x, const StackView& cov_y, const StackView& cov_xy,
                  Options options) {
  options.validate();
  require_matching_sizes(cov_x.rows, cov_x.cols, cov_y.rows, cov_y.cols, cov_xy.rows, cov_xy.cols);
  constexpr const char* kNames = "cov_x, cov_y and cov_xy";
  const Shape shape = broadcast(broadcast(cov_x.shape, cov_y.shape, kNames), cov_xy.shape, kNames);
  if (cov_x.is_float || cov_y.is_float || cov_xy.is_float) {
    options.precision = std::max(options.precision, kFloatEpsilon);
  }
  if (shape.empty() && std::max(cov_x.rows, cov_y.rows) > kMaxFixedSize) {
    require_dense_memory(cov_x.rows, cov_y.rows, "use fewer variables");
    std::array<Matrix, 3> widened;
    try {
      const Covariances given{as_doubles(cov_x, widened[0]), as_doubles(cov_y, widened[1]),
                              as_doubles(cov_xy, widened[2]), options.precision};
      return {solve_large(given, options.modes, options.threads), shape, options};
    } catch (const std::invalid_argument&) {
      if (options.errors == Errors::raise) throw;  // Otherwise the batch route fills in NaN.
    }
  }
  const std::array<StackView, 3> views = {cov_x.transposed(), cov_y.transposed(),
                                          cov_xy.transposed()};
  return {BatchSolver(views, shape, options).run(), shape, options};
}

}  // namespace gaussib
