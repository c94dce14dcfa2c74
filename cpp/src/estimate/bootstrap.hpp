// How much the sample's correlations vary from one recording to the next.
#pragma once

#include "estimate/fit.hpp"

namespace gaussib {

/// The λ of the leading `modes` modes of resampled recordings, modes x resamples. Resample r holds
/// the i-th block of Summary::filled() times(i, r) times.
inline Matrix resampled_eigenvalues(const Summary& summary, const ConstView& times, Index modes,
                                    int threads = 0) {
  const std::vector<Index> filled = summary.filled();
  if (times.rows() != static_cast<Index>(filled.size()) || !times.allFinite() ||
      (times.array() < 0).any() || (times.colwise().sum().array() <= 0).any()) {
    refuse("each resample must count all ", filled.size(), " blocks, and hold some of them");
  }
  Matrix out(modes, times.cols());
  const auto slots = static_cast<double>(summary.stacking().slots());
  parallel_for(times.cols(), chunk_size(2e4 + 0.02 * slots * slots * slots), threads,
               [&](Index begin, Index end) {
                 Block work(summary.stacking());
                 Vector of_block = Vector::Zero(summary.capacity());
                 for (Index r = begin; r < end; ++r) {
                   of_block(filled) = times.col(r);
                   const WindowCovariances cov = summary.covariances(
                       summary.stacking().windows(), [&](Index i) { return of_block[i]; }, work);
                   const DenseSource solved(cov.view(), modes, 1);
                   for (Index i = 0; i < modes; ++i) out(i, r) = solved.spectrum(0)[i].eigenvalue;
                 }
               });
  return out;
}

}  // namespace gaussib
