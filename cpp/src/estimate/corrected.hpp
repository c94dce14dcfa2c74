// A problem with the sample's Σx and Σy, and only the Σxy that a few corrected modes imply.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "estimate/mode_pairs.hpp"
#include "moments/covariances.hpp"
#include "theory/source.hpp"

namespace gaussib {

/// Σyx = Σ ρᵢ (Σy wᵢ)(Σx vᵢ)ᵀ over the kept modes, which are then exactly its canonical pairs.
class CorrectedSource final : public Source {
  using Op = linalg::Op;

 public:
  /// `pairs` are orthonormal under `cov`, and `strengths` descend. The leading `shown` are shown.
  CorrectedSource(WindowCovariances&& cov, Ranks ranks, const std::vector<Mode>& strengths,
                  const ModePairs& pairs, Index shown);

  Sizes sizes() const override { return {vectors_.rows(), images_.rows(), shown_}; }
  Ranks ranks(Index /*problem*/) const override { return ranks_; }
  Route route(Index /*problem*/) const override { return Route::corrected; }
  double precision() const override { return cov_.precision; }

  Spectrum spectrum(Index /*problem*/) const override;

  double information(Index /*problem*/) const override { return whole().information(); }
  void vectors(Index /*problem*/, View out) const override { out = vectors_.leftCols(out.cols()); }
  void cov_x(Index /*problem*/, View out) const override { out = cov_.x; }
  void cov_y(Index /*problem*/, View out) const override { out = cov_.y; }

  void times_cov_x(Index /*problem*/, const ConstView& b, View out) const override;

  void times_cov_yx(Index /*problem*/, const ConstView& b, View out) const override;

  void conditional(Index /*problem*/, const ConstView& b, View out) const override;

 private:
  Index count() const { return correlations_.size(); }
  Spectrum whole() const { return {correlations_.data(), eigenvalues_.data(), count(), {}}; }

  /// Vᵀ Σx b
  Matrix along_modes(const ConstView& b) const { return linalg::inner_products(patterns_, b); }

  WindowCovariances cov_;
  Ranks ranks_;
  Vector correlations_;
  Vector eigenvalues_;
  Matrix vectors_;
  Matrix patterns_;  // Σx V
  Matrix images_;    // Σyx V
  Index shown_;
};

}  // namespace gaussib
