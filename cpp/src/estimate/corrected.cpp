#include "estimate/corrected.hpp"

namespace gaussib {

CorrectedSource::CorrectedSource(WindowCovariances&& cov, Ranks ranks,
                                 const std::vector<Mode>& strengths, const ModePairs& pairs,
                                 Index shown)
    : cov_(std::move(cov)),
      ranks_(ranks),
      correlations_(pairs.x.cols()),
      eigenvalues_(count()),
      vectors_(pairs.x),
      patterns_(linalg::times(cov_.x, pairs.x)),
      images_(linalg::times(cov_.y, pairs.y)),
      shown_(std::min(count(), shown)) {
  Index i = 0;
  for (const Mode& mode : strengths) {
    correlations_[i] = mode.correlation;
    eigenvalues_[i] = mode.eigenvalue;
    images_.col(i++) *= mode.correlation;
  }
}

Spectrum CorrectedSource::spectrum(Index /*problem*/) const {
  return {correlations_.data(), eigenvalues_.data(), shown_, whole()[shown_]};
}

void CorrectedSource::times_cov_x(Index /*problem*/, const ConstView& b, View out) const {
  linalg::multiply(cov_.x, Op::plain, b, Op::plain, out);
}

void CorrectedSource::times_cov_yx(Index /*problem*/, const ConstView& b, View out) const {
  linalg::multiply(images_, Op::plain, along_modes(b), Op::plain, out);
}

void CorrectedSource::conditional(Index /*problem*/, const ConstView& b, View out) const {
  Source::conditional(0, b, out);
  const Index hidden = count() - shown_;
  if (hidden == 0) return;
  const Matrix explained =
      correlations_.tail(hidden).asDiagonal() * along_modes(b).bottomRows(hidden);
  linalg::multiply(explained, Op::transposed, explained, Op::plain, out, -1, 1);
}

}  // namespace gaussib
