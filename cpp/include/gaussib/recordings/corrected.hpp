// A problem with the sample's Σx and Σy, and only the Σxy that a few corrected modes imply.
#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "gaussib/bottleneck/source.hpp"

namespace gaussib {

/// One of the sample's modes, with a new strength.
struct KeptMode {
  Index number;
  Mode mode;
};

/// Σyx = Σ ρᵢ (Σy wᵢ)(Σx vᵢ)ᵀ over the kept modes, which are then exactly its canonical pairs.
class CorrectedSource final : public Source {
  using Op = linalg::Op;

 public:
  /// `kept` is strongest first. Only the leading `modes` of them are shown.
  CorrectedSource(std::shared_ptr<const Source> sample, const std::vector<KeptMode>& kept,
                  const Matrix& sample_vectors, Index modes)
      : sample_(std::move(sample)),
        correlations_(static_cast<Index>(kept.size())),
        eigenvalues_(count()),
        vectors_(sample_->sizes().x, count()),
        patterns_(sample_->sizes().x, count()),
        images_(sample_->sizes().y, count()),
        shown_(std::min(count(), modes)) {
    if (kept.empty()) return;
    Vector ratios(count());
    Index i = 0;
    for (const auto& [number, mode] : kept) {
      correlations_[i] = mode.correlation;
      eigenvalues_[i] = mode.eigenvalue;
      ratios[i] = mode.correlation / sample_->spectrum(0)[number].correlation;
      vectors_.col(i++) = sample_vectors.col(number);
    }
    sample_->times_cov_x(0, vectors_, patterns_);
    sample_->times_cov_yx(0, vectors_, images_);
    images_.array().rowwise() *= ratios.array().transpose();
  }

  Sizes sizes() const override { return {vectors_.rows(), images_.rows(), shown_}; }
  Ranks ranks(Index /*problem*/) const override { return sample_->ranks(0); }
  double precision() const override { return sample_->precision(); }

  Spectrum spectrum(Index /*problem*/) const override {
    return {correlations_.data(), eigenvalues_.data(), shown_, whole()[shown_]};
  }

  double information(Index /*problem*/) const override { return whole().information(); }
  void vectors(Index /*problem*/, View out) const override { out = vectors_.leftCols(out.cols()); }
  void cov_x(Index /*problem*/, View out) const override { sample_->cov_x(0, out); }
  void cov_y(Index /*problem*/, View out) const override { sample_->cov_y(0, out); }

  void times_cov_x(Index /*problem*/, const ConstView& b, View out) const override {
    sample_->times_cov_x(0, b, out);
  }

  void times_cov_yx(Index /*problem*/, const ConstView& b, View out) const override {
    linalg::multiply(images_, Op::plain, along_modes(b), Op::plain, out);
  }

  void conditional(Index /*problem*/, const ConstView& b, View out) const override {
    Source::conditional(0, b, out);
    const Index hidden = count() - shown_;
    if (hidden == 0) return;
    const Matrix explained =
        correlations_.tail(hidden).asDiagonal() * along_modes(b).bottomRows(hidden);
    linalg::multiply(explained, Op::transposed, explained, Op::plain, out, -1, 1);
  }

 private:
  Index count() const { return correlations_.size(); }
  Spectrum whole() const { return {correlations_.data(), eigenvalues_.data(), count(), {}}; }

  /// Vᵀ Σx b
  Matrix along_modes(const ConstView& b) const {
    Matrix along(count(), b.cols());
    linalg::multiply(patterns_, Op::transposed, b, Op::plain, along);
    return along;
  }

  std::shared_ptr<const Source> sample_;
  Vector correlations_;
  Vector eigenvalues_;
  Matrix vectors_;
  Matrix patterns_;  // Σx V
  Matrix images_;    // Σyx V
  Index shown_;
};

}  // namespace gaussib
