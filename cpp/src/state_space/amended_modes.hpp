// A source that changes another source's modes, and serves its covariances.
#pragma once

#include <memory>
#include <utility>

#include "theory/source.hpp"

namespace gaussib {

/// Holds a copy of the leading `modes` of each of another source's `problems`, and shows no others.
class AmendedModes final : public Source {
 public:
  AmendedModes(std::shared_ptr<const Source> whole, Index problems, Index modes)
      : whole_(std::move(whole)), correlations_(modes, problems), eigenvalues_(modes, problems) {
    for (Index problem = 0; problem < problems; ++problem) {
      const Spectrum all = whole_->spectrum(problem);
      correlations_.col(problem) = ConstVectorMap(all.correlations, modes);
      eigenvalues_.col(problem) = ConstVectorMap(all.eigenvalues, modes);
    }
  }

  Sizes sizes() const override { return {whole_->sizes().x, whole_->sizes().y, kept()}; }

  Spectrum spectrum(Index problem) const override {
    return {correlations_.col(problem).data(), eigenvalues_.col(problem).data(), kept(),
            whole_->spectrum(problem)[kept()]};
  }

  Ranks ranks(Index problem) const override { return whole_->ranks(problem); }
  Route route(Index problem) const override { return whole_->route(problem); }
  double precision() const override { return whole_->precision(); }
  double information(Index problem) const override {
    if (leading_.size() == 0) return whole_->information(problem);
    const Spectrum own = spectrum(problem);
    return std::max(own.information(), own.truncated() ? whole_->information(problem) : 0);
  }

  void vectors(Index problem, View out) const override {
    const Index count = std::min(out.cols(), leading_.cols());
    if (out.cols() > count) whole_->vectors(problem, out);
    if (count > 0) out.leftCols(count) = leading_.leftCols(count);
  }

  void cov_x(Index problem, View out) const override { whole_->cov_x(problem, out); }
  void cov_y(Index problem, View out) const override { whole_->cov_y(problem, out); }
  void cov_yx(Index problem, View out) const override { whole_->cov_yx(problem, out); }

  void times_cov_x(Index problem, const ConstView& b, View out) const override {
    whole_->times_cov_x(problem, b, out);
  }

  void times_cov_yx(Index problem, const ConstView& b, View out) const override {
    whole_->times_cov_yx(problem, b, out);
  }

  void conditional(Index problem, const ConstView& b, View out) const override {
    whole_->conditional(problem, b, out);
  }

  void set_mode(Index problem, Index i, const Mode& mode) {
    correlations_(i, problem) = mode.correlation;
    eigenvalues_(i, problem) = mode.eigenvalue;
  }

  /// Replaces the leading vectors of a single problem.
  void set_leading_vectors(Matrix vectors) { leading_ = std::move(vectors); }

 private:
  Index kept() const { return correlations_.rows(); }

  std::shared_ptr<const Source> whole_;
  Matrix correlations_;
  Matrix eigenvalues_;
  Matrix leading_;
};

}  // namespace gaussib
