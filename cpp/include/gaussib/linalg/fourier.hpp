// Fourier transforms whose length is a power of two, for convolutions.
#pragma once

#include <cmath>
#include <complex>
#include <vector>

#include "gaussib/simd/lanes.hpp"

namespace gaussib::linalg {

using Complex = std::complex<double>;

/// One product with a block-Toeplitz matrix, as the kernel takes it.
struct Convolution {
  Index length;
  const Complex* roots;
  const Complex* gains;  // one matrix per frequency
  double sign;           // -1 conjugates the gains
  Index out_step;        // between a gain's rows
  Index in_step;         // between its columns
  Index out_channels;
  Index in_channels;
  Index out_rows;
  Index in_rows;
};

}  // namespace gaussib::linalg

#define GAUSSIB_KERNEL "gaussib/linalg/fourier.inl"
#include "gaussib/simd/each_target.hpp"

namespace gaussib::linalg {

inline constexpr double kPi = 3.14159265358979323846;

inline Index power_of_two_from(Index least) {
  Index power = 1;
  while (power < least) power *= 2;
  return power;
}

/// Evaluates polynomials at the roots of x^length = exp(i angle), in an order of its own.
class Fourier {
 public:
  Fourier(Index length, double angle) : length_(length), roots_(static_cast<std::size_t>(length)) {
    std::vector<double> angles(roots_.size() + 1, angle / 2);
    for (std::size_t node = 1; node < roots_.size(); ++node) {
      if (node > 1) angles[node] = angles[node / 2] / 2 + (node % 2 == 1 ? kPi / 2 : 0);
      roots_[node] = std::polar(1.0, angles[node]);
    }
  }

  Index length() const { return length_; }
  const Complex* roots() const { return roots_.data(); }

  /// In place, on a matrix of channels x length.
  void forward(Eigen::MatrixXcd& signal) const { transform<false>(signal); }

  /// The inverse, times the length.
  void backward(Eigen::MatrixXcd& signal) const { transform<true>(signal); }

 private:
  template <bool Inverse>
  void transform(Eigen::MatrixXcd& signal) const {
    auto* numbers = reinterpret_cast<double*>(signal.data());
    baseline::fourier<Inverse>(numbers, length_, signal.rows(), roots(), 1);
  }

  Index length_;
  std::vector<Complex> roots_;
};

/// out(:, k) = mean over j of in(:, j) exp(2πi jk/n), for any n columns, by Bluestein's chirp.
inline Eigen::MatrixXcd inverse_dft(const Eigen::MatrixXcd& in) {
  const Index n = in.cols();
  const Fourier fourier(power_of_two_from(2 * n), 0);
  const Index length = fourier.length();
  Eigen::MatrixXcd signal = Eigen::MatrixXcd::Zero(in.rows(), length);
  Eigen::MatrixXcd kernel = Eigen::MatrixXcd::Zero(1, length);
  Eigen::VectorXcd chirp(n);
  for (Index j = 0; j < n; ++j) {
    chirp[j] = std::polar(1.0, kPi * static_cast<double>(j * j % (2 * n)) / static_cast<double>(n));
    signal.col(j) = in.col(j) * chirp[j];
    kernel(0, j) = kernel(0, (length - j) % length) = std::conj(chirp[j]);
  }
  fourier.forward(signal);
  fourier.forward(kernel);
  for (Index f = 0; f < length; ++f) signal.col(f) *= kernel(0, f);
  fourier.backward(signal);
  return signal.leftCols(n) * (chirp / static_cast<double>(n * length)).asDiagonal();
}

}  // namespace gaussib::linalg
