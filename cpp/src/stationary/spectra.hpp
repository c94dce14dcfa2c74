// Between autocovariances and spectra. Both are d x d blocks side by side.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <stdexcept>
#include <utility>

#include "linalg/fourier.hpp"
#include "state_space/horizon.hpp"

namespace gaussib::detail {

/// Overwrites the lower triangle of a d x d Hermitian matrix with its Cholesky factor. False if it
/// is not positive definite.
[[nodiscard]] bool factor_hermitian(linalg::Complex* a, Index d);

/// [[Re, -Im], [Im, Re]], which is positive semidefinite if and only if the Hermitian matrix is.
template <class Hermitian>
void write_real_form(const Hermitian& a, View out) {
  out << a.real(), -a.imag(), a.imag(), a.real();
}

/// The spectrum of the periodic process that has these lags, and zeros from there to half the
/// period: one column of d² entries for each of the transform's frequencies.
Eigen::MatrixXcd circulant_spectrum(const ConstView& autocov, const linalg::RealFourier& fourier);

/// A quick test that is enough for the first `count` lags to be positive definite.
bool has_positive_spectrum(const ConstView& autocov, Index count);

/// From S(f) at equal steps of f from 0 to ½ inclusive, as many lags as frequencies.
Matrix autocov_of_spectrum(const Eigen::MatrixXcd& spectrum, double precision);

}  // namespace gaussib::detail
