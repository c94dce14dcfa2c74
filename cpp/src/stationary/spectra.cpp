#include "stationary/spectra.hpp"

namespace gaussib::detail {

bool factor_hermitian(linalg::Complex* a, Index d) {
  for (Index j = 0; j < d; ++j) {
    linalg::Complex* column = a + j * d;
    for (Index k = 0; k < j; ++k) {
      const linalg::Complex weight = std::conj(a[j + k * d]);
      for (Index i = j; i < d; ++i) column[i] -= linalg::finite_product(weight, a[i + k * d]);
    }
    if (!(column[j].real() > 0)) return false;
    const double pivot = std::sqrt(column[j].real());
    column[j] = pivot;
    for (Index i = j + 1; i < d; ++i) column[i] /= pivot;
  }
  return true;
}

Eigen::MatrixXcd circulant_spectrum(const ConstView& autocov, const linalg::RealFourier& fourier) {
  const Index d = autocov.rows();
  const Index period = fourier.length();
  const Index lags = autocov.cols() / d;
  Matrix circle = Matrix::Zero(d * d, period);
  MatrixMap(circle.data(), d, d * lags) = autocov;
  for (Index j = 0; j < d; ++j) {
    for (Index i = 0; i < d; ++i) {
      for (Index k = 1; k < lags; ++k) circle(j + i * d, period - k) += autocov(i, j + k * d);
    }
  }
  circle.col(period / 2) /= 2;
  return fourier.forward(std::move(circle));
}

bool has_positive_spectrum(const ConstView& autocov, Index count) {
  const Index d = autocov.rows();
  const Index half = linalg::power_of_two_from(count - 1);
  Eigen::MatrixXcd spectrum = circulant_spectrum(
      autocov.leftCols(std::min(autocov.cols(), d * (half + 1))), linalg::RealFourier(2 * half));
  for (Index f = 0; f <= half; ++f) {
    if (!factor_hermitian(&spectrum(0, f), d)) return false;
  }
  return true;
}

Matrix autocov_of_spectrum(const Eigen::MatrixXcd& spectrum, double precision) {
  const Index d = spectrum.rows();
  if (d == 0 || spectrum.cols() % d != 0 || spectrum.cols() < 2 * d) {
    refuse("spectrum must hold a square matrix at each of two or more frequencies");
  }
  require_memory(20 * static_cast<double>(spectrum.size()), "the spectrum", "use a coarser grid");
  const Index count = spectrum.cols() / d;
  const Eigen::Map<const Eigen::MatrixXcd> densities(spectrum.data(), d * d, count);
  Eigen::MatrixXcd factor(d, d);
  Matrix real_form(2 * d, 2 * d);
  const double asymmetry = Tolerance(d, precision).asymmetry;
  for (Index f = 0; f < count; ++f) {
    const linalg::Complex* density = densities.col(f).data();
    bool is_clear = true;
    for (Index j = 0; j < d; ++j) {
      for (Index i = j; i < d; ++i) {
        factor(i, j) = density[i + j * d];
        const double excess = std::norm(factor(i, j) - std::conj(density[j + i * d]));
        is_clear = is_clear && excess < asymmetry * density[i + i * d].real() * asymmetry *
                                            density[j + j * d].real();
      }
    }
    if (is_clear && factor_hermitian(factor.data(), d)) continue;
    write_real_form(spectrum.middleCols(f * d, d), real_form);
    try {
      covariance_root(real_form, "it", precision);
    } catch (const std::invalid_argument&) {
      refuse("spectrum must be finite, Hermitian and positive semidefinite; spectrum[", f,
             "] is not, and starts with ", density->real());
    }
    if (f % 1024 == 0) check_interrupt();
  }
  Matrix lags = linalg::inverse_real_dft(densities);
  lags.resize(d, d * count);  // The entries stay in place.
  return lags;
}

}  // namespace gaussib::detail
