#include "linalg/fourier.hpp"

namespace gaussib::linalg {

Index power_of_two_from(Index least) {
  Index power = 1;
  while (power < least) power *= 2;
  return power;
}

Complex finite_product(const Complex& a, const Complex& b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

Fourier::Fourier(Index length, double angle) : roots_(length) {
  constexpr Index kRun = 32;  // Every run of nodes has the same angles from its first.
  using Offsets = Eigen::Matrix<Complex, kRun, 1>;
  static const Offsets kOffsets = [] {
    Offsets offsets;
    for (Index i = 0; i < kRun; ++i) offsets[i] = root_of(kRun + i, 0);
    return offsets;
  }();
  for (Index node = 1; node < length; ++node) {
    const Index place = node < kRun ? 0 : node % kRun;
    roots_[node] =
        place == 0 ? root_of(node, angle) : finite_product(roots_[node - place], kOffsets[place]);
  }
}

void Fourier::forward(Eigen::Ref<Eigen::MatrixXcd> signal) const {
  GAUSSIB_DISPATCH(transform_signal)(false, signal.data(), signal.cols(), signal.rows(), roots());
}

void Fourier::backward(Eigen::Ref<Eigen::MatrixXcd> signal) const {
  GAUSSIB_DISPATCH(transform_signal)(true, signal.data(), signal.cols(), signal.rows(), roots());
}

Complex Fourier::root_of(Index node, double angle) {
  double turns = 0;
  double weight = 0.5;
  for (; node > 1; node /= 2, weight /= 2) turns += static_cast<double>(node % 2) * weight;
  return std::polar(1.0, kPi * turns + weight * angle);
}

Eigen::MatrixXcd RealFourier::forward(Matrix signal) const {
  const Index d = signal.rows();
  Eigen::MatrixXcd out(d, length_ / 2 + 1);
  for (Index n = length_ / 4; n > 0; n /= 2) {
    VectorMap parts(signal.data(), 4 * n * d);
    const auto part = [&](Index i) { return parts.segment(i * n * d, n * d); };
    Eigen::Map<Eigen::VectorXcd> odd(&out(0, n), n * d);
    odd.real() = part(0) - part(2);
    odd.imag() = part(1) - part(3);
    parts.head(2 * n * d) += parts.tail(2 * n * d);
    quarter_.forward(out.middleCols(n, n));
  }
  out.col(0) = signal.col(0) + signal.col(1);
  out.col(length_ / 2) = signal.col(0) - signal.col(1);
  return out;
}

Matrix RealFourier::backward(Eigen::MatrixXcd spectrum) const {
  const Index d = spectrum.rows();
  Matrix out(d, length_);
  out.col(0) = (spectrum.col(0) + spectrum.col(length_ / 2)).real();
  out.col(1) = (spectrum.col(0) - spectrum.col(length_ / 2)).real();
  for (Index n = 1; n <= length_ / 4; n *= 2) {
    quarter_.backward(spectrum.middleCols(n, n));
    const Eigen::Map<Eigen::VectorXcd> odd(&spectrum(0, n), n * d);
    const auto part = [&](Index i) { return VectorMap(&out(0, i * n), n * d); };
    part(2) = part(0) - 2 * odd.real();
    part(3) = part(1) - 2 * odd.imag();
    part(0) += 2 * odd.real();
    part(1) += 2 * odd.imag();
  }
  return out;
}

}  // namespace gaussib::linalg

namespace gaussib::linalg::detail {

namespace {

/// For an n that is a power of two. The transform's order is that of the reversed bits.
Matrix inverse_by_one_transform(const Spectra& spectrum) {
  const Index n = spectrum.cols() - 1;
  Eigen::MatrixXcd signal(spectrum.rows(), 2 * n);
  signal.leftCols(n + 1) = spectrum;
  signal.rightCols(n - 1).setZero();
  signal.col(0) /= 2;
  signal.col(n) /= 2;
  Fourier(2 * n, 0).forward(signal);
  Matrix out(spectrum.rows(), n + 1);
  for (Index j = 0, reversed = 0; j <= n; ++j) {
    for (Index i = 0; i < out.rows(); ++i) {
      out(i, j) = signal(i, reversed).real() / static_cast<double>(n);
    }
    Index bit = n;
    for (; (reversed & bit) != 0; bit /= 2) reversed ^= bit;
    reversed |= bit;
  }
  return out;
}

/// For any n, by Bluestein's chirp.
Matrix inverse_by_chirp(const Spectra& spectrum) {
  const Index n = spectrum.cols() - 1;
  const Fourier fourier(power_of_two_from(2 * n), 0);
  const Index length = fourier.length();
  Eigen::VectorXcd chirp(n + 1);  // exp(πi j² / 2n)
  Eigen::MatrixXcd kernel = Eigen::MatrixXcd::Zero(1, length);
  for (Index j = 0; j <= n; ++j) {
    const auto steps = static_cast<double>((j * j + 2 * n) % (4 * n) - 2 * n);
    chirp[j] = std::polar(1.0, kPi * steps / static_cast<double>(2 * n));
    kernel(0, j) = kernel(0, (length - j) % length) = std::conj(chirp[j]);
  }
  fourier.forward(kernel);

  Matrix out(spectrum.rows(), n + 1);
  Eigen::VectorXcd signal(length);
  Eigen::Map<Eigen::MatrixXcd> as_row(signal.data(), 1, length);
  for (Index i = 0; i < spectrum.rows(); ++i) {
    signal.head(n + 1) = spectrum.row(i).transpose().cwiseProduct(chirp);
    signal.tail(length - n - 1).setZero();
    signal[0] /= 2;
    signal[n] /= 2;
    fourier.forward(as_row);
    signal.array() *= kernel.reshaped().array();
    fourier.backward(as_row);
    out.row(i) = signal.head(n + 1).cwiseProduct(chirp).real() / static_cast<double>(n * length);
  }
  return out;
}

}  // namespace

}  // namespace gaussib::linalg::detail

namespace gaussib::linalg {

Matrix inverse_real_dft(const Spectra& spectrum) {
  const Index n = spectrum.cols() - 1;
  return n == power_of_two_from(n) ? detail::inverse_by_one_transform(spectrum)
                                   : detail::inverse_by_chirp(spectrum);
}

}  // namespace gaussib::linalg
