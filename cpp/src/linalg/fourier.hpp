// Fourier transforms whose length is a power of two, for convolutions.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>

#include "runtime/lanes.hpp"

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

#define GAUSSIB_KERNEL "linalg/fourier.inl"
#include "runtime/each_target.hpp"

namespace gaussib::linalg {

inline constexpr double kPi = 3.14159265358979323846;

Index power_of_two_from(Index least);

/// a b, without the standard product's care for infinities.
Complex finite_product(const Complex& a, const Complex& b);

/// Evaluates polynomials at the roots of x^length = exp(i angle), in an order of its own. It serves
/// every shorter power of two as well.
class Fourier {
 public:
  Fourier(Index length, double angle);

  Index length() const { return roots_.size(); }
  const Complex* roots() const { return roots_.data(); }

  /// In place, on a matrix of channels x length.
  void forward(Eigen::Ref<Eigen::MatrixXcd> signal) const;

  /// The inverse, times the length.
  void backward(Eigen::Ref<Eigen::MatrixXcd> signal) const;

 private:
  static Complex root_of(Index node, double angle);

  Eigen::VectorXcd roots_;
};

/// Transforms real signals, channels x length, to one of each pair of conjugate frequencies. The
/// first and the last of those are real. Of xⁿ - 1 = (x^(n/2) - 1)(x^(n/2) + 1), the second factor
/// is a complex transform of length n/4, and the first splits again.
class RealFourier {
 public:
  /// `length` is at least 2.
  explicit RealFourier(Index length) : length_(length), quarter_(length / 4, kPi / 2) {}

  Index length() const { return length_; }

  Eigen::MatrixXcd forward(Matrix signal) const;

  /// The inverse, times the length.
  Matrix backward(Eigen::MatrixXcd spectrum) const;

 private:
  Index length_;
  Fourier quarter_;
};

/// One row for each signal, and one column for each frequency.
using Spectra = Eigen::Ref<const Eigen::MatrixXcd>;

/// The first n + 1 values of the real signals of period 2n whose spectra start with these n + 1
/// columns.
Matrix inverse_real_dft(const Spectra& spectrum);

}  // namespace gaussib::linalg
