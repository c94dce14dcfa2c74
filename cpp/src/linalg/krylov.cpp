#include "linalg/krylov.hpp"

namespace gaussib::linalg {

BlockLanczos::BlockLanczos(Index n, Index count, const Operator& apply, Operator metric,
                           KrylovLimits limits)
    : count_(count), block_(block_size(count)), metric_(std::move(metric)) {
  if (!suits(n, count)) return;
  const Index capacity =
      std::min(n, std::max<Index>(4 * block_, std::min<Index>(12 * block_, 400)));
  basis_.resize(n, capacity);
  images_.resize(n, capacity);
  weighted_.resize(metric_ ? n : 0, capacity);
  projected_.resize(capacity, capacity);
  Matrix next(n, block_);
  fill_with_noise(next);
  std::vector<double> history;
  for (products_ = 1; extend(next, apply); ++products_) {
    history.push_back(find_ritz_pairs(limits.tolerance, next));
    converged_ = history.back() <= 1;
    if (converged_ || is_hopeless(history, limits.products)) break;
    if (size_ + block_ > capacity) restart(capacity / 2);
    check_interrupt();
  }
  basis_ = images_ = weighted_ = Matrix();
}

double BlockLanczos::next_value() const {
  const double rounding = 2 * kEpsilon * std::sqrt(static_cast<double>(vectors_.rows()));
  const double bound = value(count_) + next_residual_;
  return bound > rounding * value(0) ? std::min(value(count_ - 1), bound) : 0;
}

Matrix BlockLanczos::with_metric(const ConstView& block) const {
  if (!metric_) return block;
  Matrix out(block.rows(), block.cols());
  metric_(block, out);
  return out;
}

bool BlockLanczos::orthonormalise(Matrix& block) const {
  constexpr int kMostPasses = 8;
  Matrix overlap(size_, block_);
  Matrix products(block_, block_);
  std::vector<Index> order(static_cast<std::size_t>(block_));
  for (int pass = 0; pass < kMostPasses; ++pass) {
    if (size_ > 0) {
      multiply(weighted().leftCols(size_), Op::transposed, block, Op::plain, overlap);
      multiply(basis_.leftCols(size_), Op::plain, overlap, Op::plain, block, -1, 1);
    }
    multiply(block, Op::transposed, with_metric(block), Op::plain, products);
    const bool was_nearly_so = (products - Matrix::Identity(block_, block_)).norm() < 0.5;
    std::iota(order.begin(), order.end(), Index{0});
    const Index rank = pivoted_cholesky(products, order.data(), 1e-13);
    const Matrix unordered = block;
    for (Index j = 0; j < rank; ++j)
      block.col(j) = unordered.col(order[static_cast<std::size_t>(j)]);
    solve_triangular(Side::right, products.topLeftCorner(rank, rank), Op::transposed,
                     block.leftCols(rank));
    if (was_nearly_so) return true;
    fill_with_noise(block.rightCols(block_ - rank),
                    static_cast<std::uint64_t>(products_ * kMostPasses + pass));
  }
  return false;
}

bool BlockLanczos::extend(Matrix& block, const Operator& apply) {
  if (!orthonormalise(block)) return false;
  basis_.middleCols(size_, block_) = block;
  if (metric_) metric_(block, weighted_.middleCols(size_, block_));
  apply(block, images_.middleCols(size_, block_));
  auto new_rows = projected_.block(size_, 0, block_, size_ + block_);
  multiply(images_.middleCols(size_, block_), Op::transposed, weighted().leftCols(size_ + block_),
           Op::plain, new_rows);
  size_ += block_;
  return new_rows.allFinite();
}

double BlockLanczos::find_ritz_pairs(double tolerance, Matrix& next) {
  const auto write = [&](View out) { out = projected_.topLeftCorner(size_, size_); };
  ritz_ = SymmetricEigen(size_, write, 1);
  const Index width = std::min(size_, block_ + finished_);
  Matrix mix(size_, width);
  ritz_.leading_vectors(mix);
  Matrix vectors(basis_.rows(), width);
  multiply(basis_.leftCols(size_), Op::plain, mix, Op::plain, vectors);
  vectors_ = vectors.leftCols(count_);
  Matrix& residuals = vectors;
  for (Index i = 0; i < width; ++i) residuals.col(i) *= ritz_.value(i);
  multiply(images_.leftCols(size_), Op::plain, mix, Op::plain, residuals, 1, -1);

  const auto wanted = residuals.leftCols(count_ + 1);
  const Matrix measured = with_metric(wanted);
  const Vector norms = wanted.cwiseProduct(measured).colwise().sum().cwiseAbs().cwiseSqrt();
  // θ + vᵀ B r is the Rayleigh quotient, free of the rounding of the projected eigenproblem.
  values_ = Vector::NullaryExpr(count_ + 1, [this](Index i) { return ritz_.value(i); });
  values_.head(count_) +=
      vectors_.cwiseProduct(measured.leftCols(count_)).colwise().sum().transpose();
  for (Index i = 1; i <= count_; ++i) values_[i] = std::min(values_[i], values_[i - 1]);
  const double allowed = tolerance * value(0) + 1e-100;
  next_residual_ = norms[count_];
  Index finished = 0;
  while (finished < count_ && norms[finished] <= allowed) ++finished;
  next = residuals.middleCols(std::min(finished, width - block_), block_);
  finished_ = finished;
  return std::max(norms.head(count_).maxCoeff() / allowed,
                  next_residual_ / std::max(allowed, 1e-4 * value(count_)));
}

bool BlockLanczos::is_hopeless(const std::vector<double>& history, Index most) {
  constexpr std::size_t kSteps = 3;
  const auto left = static_cast<double>(most) - static_cast<double>(history.size());
  if (left <= 0) return true;
  if (history.size() <= kSteps + 2 || 6 * static_cast<Index>(history.size()) < most) return false;
  const double pace = std::log(history[history.size() - 1 - kSteps] / history.back()) / kSteps;
  return !(2 * pace * left > std::log(history.back()));
}

void BlockLanczos::restart(Index keep) {
  Matrix mix(size_, keep);
  ritz_.leading_vectors(mix);
  Matrix kept(basis_.rows(), keep);
  for (Matrix* columns : {&basis_, &images_, &weighted_}) {
    if (columns->rows() == 0) continue;
    multiply(columns->leftCols(size_), Op::plain, mix, Op::plain, kept);
    columns->leftCols(keep) = kept;
  }
  projected_.setZero();
  for (Index i = 0; i < keep; ++i) projected_(i, i) = ritz_.value(i);
  size_ = keep;
}

}  // namespace gaussib::linalg
