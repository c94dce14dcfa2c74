// Every route of the C++ interface gives the answer of Eigen's generalized solver. The program is
// built with and without LAPACK, so the two builds agree with each other too.
#include <Eigen/Eigenvalues>

#include "check.hpp"
#include "gaussib/processes.hpp"
#include "gaussib/sources/solve.hpp"
#include "problems.hpp"
#include "runtime/targets.hpp"

namespace {

using namespace gaussib;

/// The stacked covariances of two windows that follow one another.
Problem stacked(const Matrix& autocov, Index length) {
  const Index d = autocov.rows();
  const auto entry = [&](Index lag, Index i, Index j) {
    return lag >= 0 ? autocov(i % d, lag * d + j % d) : autocov(j % d, -lag * d + i % d);
  };
  const auto matrix = [&](Index row_sign, Index col_sign, Index shift) -> Matrix {
    return Matrix::NullaryExpr(length * d, length * d, [&](Index i, Index j) {
      return entry(row_sign * (i / d) - col_sign * (j / d) - shift, i, j);
    });
  };
  return {matrix(-1, -1, 0), matrix(1, 1, 0), matrix(-1, 1, 1)};
}

struct Answer {
  Vector eigenvalues;
  Matrix vectors;
  double information;

  explicit Answer(const Problem& p) {
    const Matrix conditional = p.x - p.xy * p.y.llt().solve(p.xy.transpose());
    const Eigen::GeneralizedSelfAdjointEigenSolver<Matrix> solver(conditional, p.x);
    eigenvalues = solver.eigenvalues();
    vectors = solver.eigenvectors().transpose();
    information = -0.5 * eigenvalues.array().log().sum() / kLn2;
    for (auto row : vectors.rowwise()) {
      Index largest = 0;
      (row.transpose().array().square() * p.x.diagonal().array()).maxCoeff(&largest);
      if (row[largest] < 0) row *= -1;
    }
  }

  template <class Result>
  void check(const Result& ib, Index count, Route route) const {
    CHECK(std::string(name_of(ib.route())) == name_of(route));
    CHECK_NEAR(ib.eigenvalues().head(count), eigenvalues.head(count), 1e-11);
    CHECK_NEAR(ib.vectors(count), vectors.topRows(count), 1e-8);
    CHECK_NEAR(ib.information(), information, 1e-9);
  }
};

template <class Result>
void check_encoder(const Result& ib, const Problem& p) {
  const auto encoder = ib.encoder(Rate{2.0});
  const Matrix a = encoder.matrix();
  const Matrix cov_t = a * p.x * a.transpose() + Matrix::Identity(a.rows(), a.rows());
  const Matrix gain = cov_t.llt().solve(a * p.xy).transpose();
  const Vector x = noise(p.x.rows(), 1, 5);
  CHECK_NEAR(encoder.cov_t(), cov_t, 1e-10);
  CHECK_NEAR(encoder.cov_tx(), a * p.x, 1e-10);
  CHECK_NEAR(encoder.cov_ty(), a * p.xy, 1e-10);
  CHECK_NEAR(encoder.cov_y_given_t(), p.y - gain * a * p.xy, 1e-10);
  CHECK_NEAR(encoder.predict(encoder.encode(x)), gain * a * x, 1e-10);
  CHECK_NEAR(encoder.transform(x.transpose()), Matrix(a * x).transpose(), 1e-10);
  CHECK_NEAR(ib.score(a).rate, 2.0, 1e-10);
  CHECK_NEAR(ib.score(a).relevance, encoder.relevance(), 1e-10);
  CHECK_NEAR(ib.curve(Beta{encoder.beta()}).rate, 2.0, 1e-10);
  CHECK_NEAR(ib.curve().relevance[kPlotPoints - 1], 0.99 * ib.information(), 1e-10);
}

template <int N, int M>
void test_fixed() {
  const Problem p = random_problem(N, M);
  const Eigen::Matrix<double, N, N> x = p.x;
  const Eigen::Matrix<double, M, M> y = p.y;
  const Eigen::Matrix<double, N, M> xy = p.xy;
  Answer(p).check(solve(x, y, xy), std::min(N, M), Route::small);
  check_encoder(solve(x, y, xy), p);
  CHECK_REFUSES(solve(x, y, 100 * xy), "above 1");
}

void test_dynamic(Index n, Index m) {
  const Problem p = random_problem(n, m);
  const Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> row_major = p.xy;
  const Bottleneck ib = solve(p.x, p.y, row_major);
  Answer(p).check(ib, std::min(n, m),
                  std::max(n, m) <= kMaxFixedSize ? Route::small : Route::dense);
  check_encoder(ib, p);
  CHECK_NEAR(solve(p.x.cast<float>(), p.y, p.xy).eigenvalues(), ib.eigenvalues(), 1e-5);

  Matrix repeated(n + 1, n);
  repeated << Matrix::Identity(n, n), Matrix::Ones(1, n);
  const Bottleneck low = solve(repeated * p.x * repeated.transpose(), p.y, repeated * p.xy);
  CHECK(low.rank_x() == n);
  CHECK(low.route() == Route::dense);
  CHECK_NEAR(low.eigenvalues(), ib.eigenvalues(), 1e-10);
}

void test_batch(Index n, Index m) {
  constexpr Index kCount = 5;
  const Problem p = random_problem(n, m);
  Matrix crosses(n, m * kCount);
  for (Index i = 0; i < kCount; ++i) crosses.middleCols(i * m, m) = p.xy / (1 + i);
  const auto batch = [&](const Options& options) {
    return solve_batch(StackView::of(p.x), StackView::of(p.y),
                       StackView::packed(crosses.data(), n, m, {kCount}), options);
  };
  Answer({p.x, p.y, p.xy / 2})
      .check(batch({})[1], std::min(n, m), n < 66 || m < 66 ? Route::small : Route::dense);
  crosses(0, 3 * m) = kNaN;
  CHECK_REFUSES(batch({}), "problem 3");
  const Curve curve = batch({{Errors::nan}}).curve(Axis::rate, Vector::Ones(1));
  CHECK(std::isnan(curve.relevance[3]) && curve.relevance[4] > 0);
}

void test_one_process_by_every_route() {
  constexpr Index kLength = 170;
  const StateSpace process(0.45 * noise(3, 3, 2), Matrix::Identity(3, 3), noise(2, 3, 3),
                           0.2 * Matrix::Identity(2, 2));
  const Matrix autocov = process.autocov(2 * kLength);
  const Problem p = stacked(autocov, kLength);
  const Answer answer(p);
  const Options leading{{}, 2};
  answer.check(solve(p.x, p.y, p.xy), 2, Route::dense);
  answer.check(solve(p.x, p.y, p.xy, leading), 2, Route::lanczos);
  answer.check(process.bottleneck({kLength, kLength}), 2, Route::doubling);
  answer.check(Stationary(autocov).bottleneck({kLength, kLength}, leading), 2, Route::toeplitz);
}

}  // namespace

int main() {
  for (int target = 0; target <= static_cast<int>(simd::best_target()); ++target) {
    simd::use_target(static_cast<simd::Target>(target));
    test_fixed<1, 3>();
    test_fixed<4, 2>();
    test_fixed<6, 6>();
    test_fixed<16, 7>();
    for (const auto& [n, m] : {std::pair{3, 2}, {2, 5}, {20, 22}, {70, 9}}) {
      test_dynamic(n, m);
      test_batch(n, m);
    }
  }
  test_dynamic(170, 165);
  test_batch(66, 70);
  test_one_process_by_every_route();
  return check::report();
}
