// Times a fixed-size solve beside the Schur complement and Eigen's generalized solver.
// Prints one line per size: n, then seconds per problem for gaussib, for Eigen with a Cholesky
// factor of Σy and for Eigen with its inverse, then the largest difference between their results.
#include <Eigen/Dense>
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

#include "gaussib/sources/solve.hpp"

namespace {

constexpr int kProblems = 1024;
constexpr int kRounds = 100;

template <int N>
using Square = Eigen::Matrix<double, N, N>;

template <int N>
struct Problem {
  Square<N> cov_x, cov_y, cov_xy;
};

template <int N>
struct Modes {
  Eigen::Matrix<double, N, 1> eigenvalues;
  Square<N> vectors;  // rows
};

template <int N>
std::vector<Problem<N>> random_problems() {
  const gaussib::Matrix noise = gaussib::Matrix::Random(2 * N, 4 * N * kProblems);
  std::vector<Problem<N>> problems;
  for (gaussib::Index i = 0; i < kProblems; ++i) {
    const auto root = noise.middleCols<4 * N>(i * 4 * N);
    const Square<2 * N> joint = root.lazyProduct(root.transpose());
    problems.push_back({joint.template topLeftCorner<N, N>(),
                        joint.template bottomRightCorner<N, N>(),
                        joint.template topRightCorner<N, N>()});
  }
  return problems;
}

template <int N>
[[gnu::noinline]] Modes<N> with_gaussib(const Problem<N>& p) {
  const auto ib = gaussib::solve(p.cov_x, p.cov_y, p.cov_xy);
  return {ib.eigenvalues(), ib.vectors()};
}

template <int N>
Modes<N> generalized(const Square<N>& conditional, const Square<N>& cov_x) {
  const Eigen::GeneralizedSelfAdjointEigenSolver<Square<N>> solver(conditional, cov_x);
  return {solver.eigenvalues(), solver.eigenvectors().transpose()};
}

template <int N>
[[gnu::noinline]] Modes<N> with_cholesky(const Problem<N>& p) {
  const Square<N> white = p.cov_y.llt().matrixL().solve(p.cov_xy.transpose());
  return generalized<N>(p.cov_x - white.transpose() * white, p.cov_x);
}

template <int N>
[[gnu::noinline]] Modes<N> with_inverse(const Problem<N>& p) {
  return generalized<N>(p.cov_x - p.cov_xy * p.cov_y.inverse() * p.cov_xy.transpose(), p.cov_x);
}

template <int N>
double best_seconds(Modes<N> (*solve)(const Problem<N>&), const std::vector<Problem<N>>& problems,
                    std::vector<Modes<N>>& results) {
  using Clock = std::chrono::steady_clock;
  results.resize(problems.size());
  std::chrono::duration<double> best = std::chrono::hours(1);
  for (int round = 0; round < kRounds; ++round) {
    const auto start = Clock::now();
    std::transform(problems.begin(), problems.end(), results.begin(), solve);
    best = std::min<decltype(best)>(best, Clock::now() - start);
  }
  return best.count() / kProblems;
}

template <int N>
void compare() {
  const auto problems = random_problems<N>();
  std::vector<Modes<N>> ours;
  std::vector<Modes<N>> theirs;
  std::printf("%d %g", N, best_seconds<N>(with_gaussib<N>, problems, ours));
  double difference = 0;
  for (const auto peer : {with_cholesky<N>, with_inverse<N>}) {
    std::printf(" %g", best_seconds<N>(peer, problems, theirs));
    for (std::size_t i = 0; i < ours.size(); ++i) {
      const double gap = (ours[i].eigenvalues - theirs[i].eigenvalues).norm() +
                         (ours[i].vectors.cwiseAbs() - theirs[i].vectors.cwiseAbs()).norm();
      if (std::isnan(gap) || gap > difference) difference = gap;
    }
  }
  std::printf(" %g\n", difference);
}

}  // namespace

int main() {
  compare<2>();
  compare<3>();
  compare<4>();
  compare<8>();
}
