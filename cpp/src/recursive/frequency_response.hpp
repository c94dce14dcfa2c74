// The frequency response of a recursive filter.
#pragma once

#include <Eigen/Eigenvalues>
#include <cmath>
#include <complex>

#include "recursive/recursive_filter.hpp"

namespace gaussib::recursive {

/// D = axes triangle axes⁻¹ and C = axes drive.
struct SchurFilter {
  const std::complex<double>* axes;
  const std::complex<double>* triangle;
  const std::complex<double>* drive;
  Index states;
  Index channels;
};

}  // namespace gaussib::recursive

#define GAUSSIB_KERNEL "recursive/frequency_response.inl"
#include "runtime/each_target.hpp"

namespace gaussib {

/// (I - D exp(-2πi f))⁻¹ C for each f, in cycles per sample. `out` holds std::complex<double>, and
/// is row-major (frequency, state, channel). As a template it costs only its callers compile time.
template <class Complex>
void frequency_response(const RecursiveFilter& filter, const ConstVectorView& frequencies,
                        Complex* out, int threads = 0) {
  using ComplexMatrix = Eigen::Matrix<Complex, Eigen::Dynamic, Eigen::Dynamic>;
  if (!frequencies.allFinite()) refuse("frequencies holds NaN or infinity");
  const Index k = filter.states();
  // States may differ in size by 1e5, and a Schur form is accurate only relative to the largest.
  const Vector sizes =
      recursive::Powers(filter.feedback()).lyapunov(Matrix::Identity(k, k)).diagonal().cwiseSqrt();
  const Vector scales = sizes.cwiseInverse();
  const Matrix balanced = scales.asDiagonal() * filter.feedback() * sizes.asDiagonal();
  const Eigen::ComplexSchur<ComplexMatrix> schur(balanced.cast<Complex>());
  if (schur.info() != Eigen::Success || !sizes.allFinite()) {
    refuse("feedback amplifies its states too much to find its poles");
  }
  const ComplexMatrix axes = sizes.asDiagonal() * schur.matrixU();
  const ComplexMatrix drive =
      schur.matrixU().adjoint().lazyProduct(scales.asDiagonal() * filter.gain());
  const recursive::SchurFilter parts{axes.data(), schur.matrixT().data(), drive.data(), k,
                                     filter.channels()};
  const Index chunk = chunk_size(20 + 0.3 * static_cast<double>(k * drive.size()));
  parallel_for(frequencies.size(), round_up(chunk, simd::kMaxWidth), threads,
               [&](Index begin, Index end) {
                 Vector work(2 * k * simd::kMaxWidth);
                 GAUSSIB_DISPATCH(respond)(parts, frequencies.data() + begin, end - begin,
                                           work.data(), out + begin * drive.size());
               });
}

}  // namespace gaussib
