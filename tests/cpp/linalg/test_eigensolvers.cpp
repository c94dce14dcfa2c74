// The eigensolvers by their residuals, on every instruction set and by every reduction.
#include <cmath>

#include "check.hpp"
#include "linalg/krylov.hpp"
#include "linalg/products.hpp"

namespace {

using namespace gaussib;
using namespace gaussib::linalg;

Matrix with_eigenvalues(const Vector& values) {
  const Index n = values.size();
  Matrix noise(n, n);
  Vector tau(n);
  fill_with_noise(noise, 7);
  factor_qr(noise, tau);
  Matrix basis = Matrix::Identity(n, n);
  apply_reflectors(noise, tau, basis);
  return outer_products(basis * values.asDiagonal(), basis);
}

void check_pairs(const Matrix& a, const Vector& values, const Matrix& vectors) {
  const Index count = vectors.cols();
  CHECK_NEAR(inner_products(vectors, vectors), Matrix::Identity(count, count), 1e-11);
  CHECK_NEAR(times(a, vectors), vectors * values.head(count).asDiagonal(), 1e-11);
}

std::vector<Vector> spectra(Index n) {
  const Vector ramp = Vector::LinSpaced(n, 1, 0.01);
  return {ramp, (40 * (ramp.array() - 1)).exp(), (3 * ramp.array()).floor() / 3, Vector::Zero(n)};
}

void test_symmetric_eigen(Index n, Reduction method) {
  for (const Vector& values : spectra(n)) {
    const Matrix a = with_eigenvalues(values);
    const SymmetricEigen eigen(n, [&](View out) { out = a; }, 2, method);
    CHECK_NEAR(Vector::NullaryExpr(n, [&](Index i) { return eigen.value(i); }), values, 1e-13);
    for (const Index count : {std::min<Index>(n, 5), n}) {
      Matrix vectors(n, count);
      eigen.leading_vectors(vectors);
      check_pairs(a, values, vectors);
    }
  }
}

void test_block_lanczos() {
  constexpr Index kSize = 200;
  constexpr Index kCount = 5;
  for (const Vector& values : spectra(kSize)) {
    const Matrix a = with_eigenvalues(values);
    const auto apply = [&](const ConstView& in, View out) { out = times(a, in); };
    const BlockLanczos plain(kSize, kCount, apply);
    CHECK(plain.converged());
    check_pairs(a, values, plain.vectors());
    CHECK(plain.next_value() >= values[kCount] - 1e-14);
    CHECK(plain.next_value() <= values[kCount] * 1.0001 + 1e-12);

    // D A D v = θ D² v has the same eigenvalues, and the vectors D⁻¹ v.
    const Vector d = Vector::LinSpaced(kSize, 0.1, 10);
    const BlockLanczos general(
        kSize, kCount,
        [&](const ConstView& in, View out) {
          out = d.cwiseInverse().asDiagonal() * times(a, d.asDiagonal() * in);
        },
        [&](const ConstView& in, View out) { out = d.cwiseAbs2().asDiagonal() * in; });
    CHECK(general.converged());
    check_pairs(a, values, d.asDiagonal() * general.vectors());
  }
  const Matrix slow = with_eigenvalues(spectra(kSize)[0]);
  const auto apply = [&](const ConstView& in, View out) { out = times(slow, in); };
  CHECK(!BlockLanczos(kSize, kCount, apply, nullptr, {1e-12, 3}).converged());
}

}  // namespace

int main() {
  for (int target = 0; target <= static_cast<int>(simd::best_target()); ++target) {
    simd::use_target(static_cast<simd::Target>(target));
    for (const Reduction method : {Reduction::one_stage, Reduction::two_stage}) {
      for (const Index n : {1, 2, 9, 65, 66, 129, 171}) test_symmetric_eigen(n, method);
    }
  }
  test_symmetric_eigen(331, Reduction::one_stage);
  test_symmetric_eigen(331, Reduction::two_stage);
  test_block_lanczos();
  return check::report();
}
