#include "dense/solve.hpp"

#include <mutex>

#include "dense/batch_solver.hpp"
#include "dense/leading.hpp"

namespace gaussib {

namespace {

/// A solver that keeps Σx and Σy of modest size once it has rebuilt them from their factors, since
/// a sweep over β asks again at every point.
template <class Solver>
class KeepsCovariances : public Solver {
 public:
  using Solver::Solver;

  void cov_x(Index /*problem*/, View out) const override { serve(x_, this->x(), out); }
  void cov_y(Index /*problem*/, View out) const override { serve(y_, this->y(), out); }

 private:
  static void serve(std::shared_ptr<const Matrix>& kept, const Whitener<>& factor, View out) {
    constexpr Index kLargestKept = 2048;
    if (const auto known = std::atomic_load(&kept)) {
      out = *known;
      return;
    }
    factor.covariance(out);
    if (out.rows() <= kLargestKept) std::atomic_store(&kept, std::make_shared<const Matrix>(out));
  }

  mutable std::shared_ptr<const Matrix> x_;
  mutable std::shared_ptr<const Matrix> y_;
};

/// The dense solver, which also keeps the most vectors that it has been asked for.
class KeepsVectors final : public KeepsCovariances<DenseSource> {
 public:
  using KeepsCovariances::KeepsCovariances;

  void vectors(Index /*problem*/, View out) const override {
    if (out.cols() > 0) out = at_least(out.cols())->leftCols(out.cols());
  }

  const double* all_vectors() const override { return at_least(sizes().modes)->data(); }

 private:
  // The lock is not held while computing, when an interrupt hook may wait for its own.
  std::shared_ptr<const Storage<>> at_least(Index count) const {
    std::unique_lock lock(mutex_);
    if (known_ && known_->cols() >= count) return known_;
    lock.unlock();
    auto fresh = std::make_shared<Storage<>>(sizes().x, count);
    DenseSource::vectors(0, *fresh);
    lock.lock();
    if (!known_ || known_->cols() < count) known_ = std::move(fresh);
    return known_;
  }

  mutable std::mutex mutex_;
  mutable std::shared_ptr<const Storage<>> known_;
};

/// Whether the small solver is tried first. Beyond the stack's sizes, it pays only with SIMD lanes
/// to fill, and up to 60 x 60, when they about fill a core's cache.
bool suits_small_solver(Index n, Index m, Index count) {
  return std::max(n, m) <= kMaxFixedSize ||
         (count > 2 && baseline::small_solver_work(n, m) <= baseline::small_solver_work(60, 60));
}

}  // namespace

std::shared_ptr<const Source> solve_large(const Covariances& given, Index modes, int threads) {
  require_dense_memory(given.x.rows(), given.y.rows(), "use fewer variables");
  const ThreadLimit limit(threads);
  auto leading = std::make_shared<KeepsCovariances<LeadingSource>>(given, modes, threads);
  if (leading->found()) return leading;
  return std::make_shared<KeepsVectors>(std::move(*leading), given, modes);
}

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
  const bool in_lanes = suits_small_solver(cov_x.rows, cov_y.rows, count_of(shape));
  return {BatchSolver(views, shape, options).run(in_lanes), shape, options};
}

}  // namespace gaussib
