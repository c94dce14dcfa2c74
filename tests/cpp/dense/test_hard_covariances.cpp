// Hard and bad covariances through each way into the C++ solver.
#include <Eigen/Cholesky>

#include "check.hpp"
#include "gaussib/sources/solve.hpp"
#include "problems.hpp"

namespace {

using namespace gaussib;

constexpr Index kSize = 3;

Problem transformed(const Problem& p, const Matrix& a) {
  return {a * p.x * a.transpose(), p.y, a * p.xy};
}

Problem with_correlations(const Eigen::Vector3d& correlations) {
  const Matrix mixing = noise(kSize, kSize, 2) + 2 * Matrix::Identity(kSize, kSize);
  const Matrix one = Matrix::Identity(kSize, kSize);
  return transformed({one, one, correlations.asDiagonal()}, mixing);
}

/// Among unrelated variables of unit variance, which add only modes of ρ = 0.
Problem enlarged(const Problem& p, Index size) {
  Problem large{Matrix::Identity(size, size), Matrix::Identity(size, size),
                Matrix::Zero(size, size)};
  large.x.topLeftCorner(kSize, kSize) = p.x;
  large.y.topLeftCorner(kSize, kSize) = p.y;
  large.xy.topLeftCorner(kSize, kSize) = p.xy;
  return large;
}

template <class Solve>
void test_hard(const Solve& solved) {
  const Problem plain = with_correlations({0.900, 0.899, 0.898});
  const Eigen::Vector3d units(1e-13, 1, 1e6);
  CHECK_NEAR(solved(transformed(plain, units.asDiagonal())).correlations().head(kSize),
             Eigen::Vector3d(0.900, 0.899, 0.898), 1e-13);

  const Problem tied = with_correlations({0.7, 0.7, 0.7});
  const Matrix vectors = solved(tied).vectors().topLeftCorner(kSize, kSize);
  CHECK_NEAR(vectors * tied.x * vectors.transpose(), Matrix::Identity(kSize, kSize), 1e-13);

  // A constant, a variable and a multiple of it, with and without float32's rounding.
  Matrix pick = Matrix::Zero(kSize, kSize);
  pick.col(0) << 0, 0.3, 0.7;
  const Problem low = transformed(random_problem(kSize, kSize), pick);
  const auto rounded = [](const Matrix& a) -> Matrix { return a.cast<float>().cast<double>(); };
  const double expected =
      std::sqrt(low.xy.row(1).dot(low.y.llt().solve(low.xy.row(1).transpose())) / low.x(1, 1));
  for (const Problem& p : {low, Problem{rounded(low.x), rounded(low.y), rounded(low.xy)}}) {
    const auto ib = solved(p);
    CHECK(ib.rank_x() == ib.rank_y() - 2);
    CHECK(ib.vectors()(0, 0) == 0);
    CHECK_NEAR(ib.correlations()[0], expected, 1e-6);
  }

  const auto unrelated = solved(with_correlations({0, 0, 0}));
  CHECK(unrelated.information() == 0 && unrelated.encoder(Beta{1e9}).dimension() == 0);

  const auto determined = solved(with_correlations({1, 0.5, 0.2}));
  CHECK(determined.information() == kInfinity);
  CHECK_NEAR(determined.encoder(Rate{3}).relevance(), 3.0, 0);
  CHECK_REFUSES(determined.encoder(Beta{2}), "sensor noise");
}

template <class Solve>
void test_bad(const Solve& solved) {
  const Matrix one = Matrix::Identity(kSize, kSize);
  const auto with = [&](double above, double below) {
    Matrix a = one;
    a(0, 1) = above;
    a(1, 0) = below;
    return a;
  };
  CHECK_REFUSES(solved({with(100, 0), one, one / 2}), "cov_x must be symmetric; found 100");
  CHECK_REFUSES(solved({one, with(2, 2), one / 2}), "cov_y is not positive semidefinite");
  CHECK_REFUSES(solved({with(1, 1), one, one / 2}), "is a combination of the others");
  CHECK_REFUSES(solved({one, one, 1.2 * one}), "correlation of 1.2");
  CHECK_REFUSES(solved({one, one, 0.8 * with(1, 0)}), "above 1");
  CHECK_REFUSES(solved({with(kNaN, 0), one, one / 2}), "cov_x must be finite");
  CHECK_REFUSES(solved({one, one, with(0, kInfinity) / 2}), "cov_xy must be finite");

  const auto ib = solved({one, one, one / 2});
  CHECK_REFUSES(ib.curve(Rate{-1}), "zero or more");
  CHECK_REFUSES(ib.encoder(Beta{kNaN}), "found nan");
  CHECK_REFUSES(ib.encoder(Relevance{1}), "above I(X;Y)");
}

template <class Solve>
void test(const Solve& solved) {
  test_hard(solved);
  test_bad(solved);
}

}  // namespace

int main() {
  using Fixed = Eigen::Matrix3d;
  test([](const Problem& p) { return solve(Fixed(p.x), Fixed(p.y), Fixed(p.xy)); });
  test([](const Problem& p) {
    const StackView twice{p.xy.data(), false, kSize, kSize, 1, kSize, {2}, {0}};
    return solve_batch(StackView::of(p.x), StackView::of(p.y), twice)[1];
  });
  // Small, dense, and large enough for Lanczos.
  for (const auto& [size, modes] : {std::pair{kSize, kAllModes}, {40, kAllModes}, {200, kSize}}) {
    test([size = size, modes = modes](const Problem& small) {
      const Problem p = enlarged(small, size);
      return solve(p.x, p.y, p.xy, {{}, modes});
    });
  }
  const Eigen::Matrix2d ones = Eigen::Matrix2d::Ones();
  const auto duplicated = solve(ones, Eigen::Matrix2d::Identity(), ones / 2);
  CHECK_NEAR(duplicated.vectors(), Eigen::RowVector2d(0.5, 0.5), 1e-14);
  CHECK_REFUSES(solve(Matrix(ones), Matrix::Ones(1, 1), Matrix::Zero(1, 2)), "transpose");
  return check::report();
}
