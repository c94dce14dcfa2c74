// Each large operation against Eigen's expression for it, at sizes on both sides of every split.
#include "check.hpp"
#include "linalg/backend.hpp"
#include "linalg/thin.hpp"
#include "problems.hpp"

namespace {

using namespace gaussib;
using namespace gaussib::linalg;

constexpr double kClose = 1e-10;

Matrix with(const Matrix& a, Op op) { return op == Op::plain ? a : Matrix(a.transpose()); }
Matrix lower_of(const Matrix& a) { return a.triangularView<Eigen::Lower>(); }

/// NaN above the diagonal, which shows in any result that reads it.
Matrix poisoned(Matrix a) {
  a.triangularView<Eigen::StrictlyUpper>().setConstant(kNaN);
  return a;
}

Matrix triangle(Index n) {
  return lower_of(noise(n, n, 4)) / static_cast<double>(n) + 2 * Matrix::Identity(n, n);
}

void test_products(Index n, Index k, Op op) {
  const Matrix a = noise(n, k, 1);
  const Matrix b = noise(k, 11, 2);
  for (const Op other : {Op::plain, Op::transposed}) {
    Matrix framed = Matrix::Ones(n + 9, 11);
    Matrix expected = framed;
    multiply(with(a, op), op, with(b, other), other, framed.middleRows(1, n), 2, 3);
    expected.middleRows(1, n) = 2 * (a * b).array() + 3;
    CHECK_NEAR(framed, expected, kClose);
  }
  const Matrix square = a * a.transpose();
  Matrix out = poisoned(square);
  gram(with(a, op), op, out, 2, -1);
  CHECK_NEAR(lower_of(out), lower_of(square), kClose);
  CHECK(out.array().isNaN().count() == n * (n - 1) / 2);

  const Matrix c = noise(n, k, 3);
  const Matrix mixed = a * c.transpose();
  subtract_symmetrised(a, c, out);
  CHECK_NEAR(lower_of(out), lower_of(square - mixed - mixed.transpose()), kClose);
  Matrix product(n, k);
  multiply_symmetric(poisoned(square), c, product);
  CHECK_NEAR(product, square * c, 10 * kClose);
}

void test_triangles(Index n, Index k, Op op) {
  const Matrix lower = poisoned(triangle(n));
  const Matrix whole = with(triangle(n), op);
  const Matrix x = noise(n, k, 1);
  Matrix b = x;
  multiply_triangular(lower, op, b);
  CHECK_NEAR(b, whole * x, kClose);
  solve_triangular(Side::left, lower, op, b);
  CHECK_NEAR(b, x, kClose);
  b = x.transpose() * whole;
  solve_triangular(Side::right, lower, op, b);
  CHECK_NEAR(b, x.transpose(), kClose);

  const Matrix few = noise(simd::kMaxWidth * (k % 3 + 1), n, 5);
  b.setZero(few.rows(), n);
  thin::add_product(triangle(n), op, few, b, 1, 2);
  CHECK_NEAR(b, few * whole.transpose(), kClose);
  thin::solve(lower, op, b, 2);
  CHECK_NEAR(b, few, kClose);
}

void test_cholesky(Index n) {
  const Matrix lower = triangle(n);
  const Matrix square = poisoned(lower * lower.transpose());
  Matrix factor = square;
  CHECK(cholesky(factor));
  CHECK_NEAR(lower_of(factor), lower, kClose);
  for (const Index place : {Index{0}, n - 1}) {
    factor = square;
    factor(place, place) = -1;
    CHECK(!cholesky(factor));
  }
}

void test_shared_product(Index rows, Index cols) {
  const Matrix a = noise(130, rows, 1);
  const Matrix b = noise(cols, 130, 2);
  const Vector probe = noise(cols, 1, 3);
  Matrix out(rows, cols);
  multiply(a, Op::transposed, b, Op::transposed, out);
  CHECK_NEAR(out * probe, a.transpose() * (b.transpose() * probe), kClose);
}

void test_all(Index n, Index k) {
  for (const Op op : {Op::plain, Op::transposed}) {
    test_products(n, k, op);
    test_triangles(n, k, op);
  }
  test_cholesky(n);
}

}  // namespace

int main() {
  for (int target = 0; target <= static_cast<int>(simd::best_target()); ++target) {
    simd::use_target(static_cast<simd::Target>(target));
    for (const auto& [n, k] : {std::pair{1, 1}, {3, 2}, {5, 211}, {25, 9}, {49, 33}})
      test_all(n, k);
  }
  // Large enough to be cut into three parts.
  const ThreadLimit limit(3);
  test_products(301, 101, Op::plain);
  test_triangles(301, 101, Op::transposed);
  test_cholesky(301);
  test_shared_product(250, 140);
  test_shared_product(140, 250);
  return check::report();
}
