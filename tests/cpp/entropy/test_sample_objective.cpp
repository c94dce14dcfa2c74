// The non-Gaussian objective against explicit windows and finite differences.
#include <array>
#include <random>

#include "check.hpp"
#include "entropy/sample_objective.hpp"

namespace {

using namespace gaussib;

Matrix random_matrix(Index rows, Index cols, unsigned seed) {
  std::mt19937 engine(seed);
  std::student_t_distribution<double> heavy_tailed(5);
  return Matrix::NullaryExpr(rows, cols, [&] { return heavy_tailed(engine); });
}

ConstMatrixMap view(const Matrix& a) { return {a.data(), a.rows(), a.cols()}; }

void check_objective(Index k) {
  constexpr Index kLength = 1300;
  constexpr Index kCount = kLength - 6;
  const Matrix series = random_matrix(kLength, 2, 1);
  const ConstVectorMap samples(series.data(), series.size());
  const WindowMatrix past(samples, {0, kLength}, 5, {{0, kCount}});
  const WindowMatrix future(samples, {0, kLength}, 2, {{5, kCount}});
  SampleObjective objective(past, future, k);
  const Matrix w = 0.3 * random_matrix(10, k, 2);
  const Matrix b = 0.3 * random_matrix(4, k, 3);
  const RateCost cost{0.1, 2, 1};
  const SampleLoss at = objective(view(w), view(b), cost);

  Matrix x(10, kCount);
  for (Index age = 0; age < 5; ++age) {
    x.middleRows(2 * age, 2) = series.middleRows(4 - age, kCount).transpose();
  }
  Matrix code = w.transpose().lazyProduct(x);
  CHECK_NEAR(at.rate, blurred_entropy({code.data(), k, kCount}, false), 1e-10);

  const Matrix dw = 1e-6 * random_matrix(10, k, 4);
  const Matrix db = 1e-6 * random_matrix(4, k, 5);
  const double up = objective(view(w + dw), view(b + db), cost).loss;
  const double down = objective(view(w - dw), view(b - db), cost).loss;
  const double slope =
      at.filter_gradient.cwiseProduct(dw).sum() + at.predictor_gradient.cwiseProduct(db).sum();
  CHECK_NEAR((up - down) / 2, slope, 1e-12);
  CHECK_REFUSES(objective(view(b), view(b), cost), "10 weights");
}

}  // namespace

int main() {
  for (Index k = 1; k <= kMostBlurredDimensions; ++k) check_objective(k);
  std::array<double, 4> far_apart = {-1e9, 0, 50, 1e300};
  CHECK_NEAR(blurred_entropy({far_apart.data(), 1, 4}, false), 2.0, 1e-5);
  return check::report();
}
