// Which of a sample's modes can be told from noise, and how strong they really are.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "gaussib/recordings/corrected.hpp"
#include "gaussib/recordings/folds.hpp"
#include "gaussib/recordings/persistence.hpp"

namespace gaussib {

/// With a = n/N and b = m/N, a true ρ² is seen as (ρ²(1 - a) + a)(ρ²(1 - b) + b)/ρ². This inverts
/// that, in terms of λ. Below the edge of the noise, where it has no inverse, it continues in
/// proportion to ρ.
inline Mode deflated(Mode seen, double a, double b) {
  const double leading = (1 - a) * (1 - b);
  const double edge = std::sqrt(a * (1 - b)) + std::sqrt(b * (1 - a));
  if (seen.correlation <= edge) {
    const double correlation = seen.correlation / edge * std::pow(a * b / leading, 0.25);
    return {correlation, 1 - correlation * correlation};
  }
  const double middle = 1 - a - b + seen.eigenvalue;
  const double root = std::sqrt(std::max(middle * middle - 4 * leading * seen.eigenvalue, 0.0));
  const double eigenvalue = 2 * seen.eigenvalue / (middle + root);
  return {std::sqrt(1 - eigenvalue), eigenvalue};
}

/// The modes of a sample, tested on held-out windows.
class Correction {
 public:
  /// `sample` solves `cov`, which are the summary's covariances after any shrinkage.
  Correction(const Summary& summary, const Windows& used, const Folds& folds,
             const WindowCovariances& cov, const PairedSource& sample, double shrinkage,
             int threads)
      : windows_(cov.counts.effective()) {
    const Spectrum spectrum = sample.spectrum(0);
    const Index tested = modes_to_test(spectrum, sample.ranks(0), shrinkage > 0);
    heldout_ = folds.hold_out(tested, shrinkage, threads);
    ModePairs pairs = sample.pairs(tested);
    const double fold = cov.counts.windows / static_cast<double>(folds.count());
    const Persistence persistence(summary, used, cov, sample, fold);
    const Vector factors = persistence.bartlett_factors(pairs);
    errors_ = (factors * (summary.notes.redundancy / windows_)).cwiseSqrt();

    // Windows on either side of a boundary between folds share samples, or at least slow trends,
    // so that a part of what was fitted is seen again.
    const double cuts = static_cast<double>(std::max<Index>(summary.notes.simultaneous_trials, 1));
    const double overlap = static_cast<double>(used.past + used.future - 2) / 6;
    for (Index i = 0; i < tested && spectrum[i].correlation > 0; ++i) {
      const double trend = persistence.predicts_next() ? 0 : (factors[i] - 1) / 2;
      const double leak = std::min((overlap + trend) * cuts / fold, 0.5);
      const double fresh = (heldout_[i] - leak * spectrum[i].correlation) / (1 - leak);
      const double independent = 1 / (errors_[i] * errors_[i]);
      const double standard_errors = std::atanh(std::clamp(fresh, 0.0, 1 - kEpsilon)) *
                                     std::sqrt(std::max(independent - 3, 1.0));
      if (standard_errors >= threshold(i)) kept_.push_back({i, spectrum[i]});
    }

    if (shrinkage > 0) {
      for (KeptMode& kept : kept_) kept.mode = heldout_mode(kept);  // No formula applies.
    } else if (!kept_.empty()) {
      undo_bias(sample.ranks(0), persistence, pairs.y);
    }
    std::stable_sort(kept_.begin(), kept_.end(), [](const KeptMode& a, const KeptMode& b) {
      return a.mode.eigenvalue < b.mode.eigenvalue;
    });
    vectors_ = std::move(pairs.x);
  }

  const std::vector<KeptMode>& kept() const { return kept_; }
  const Vector& heldout() const { return heldout_; }

  /// The standard error of each held-out correlation, if its mode were noise.
  const Vector& errors() const { return errors_; }

  /// The vectors of the sample's modes that were tested.
  const Matrix& vectors() const { return vectors_; }

  /// The bits that the kept modes showed on windows that they were not fitted to.
  double heldout_information() const {
    double bits = 0;
    for (const KeptMode& kept : kept_) bits += heldout_mode(kept).information();
    return bits;
  }

 private:
  // In standard errors. Each fold helps to train the others, which doubles the variance of a
  // held-out correlation under noise, so √(2 ln N) is Schwarz's criterion. The first mode must
  // stand on its own; one that follows a kept mode needs less, and one out of turn more.
  double threshold(Index number) const {
    const auto schwarz = [&](double lowest, double per) {
      return std::sqrt(std::max(2 * std::log(windows_ / per), lowest * lowest));
    };
    if (number == 0) return schwarz(3, 3);
    const bool follows = !kept_.empty() && kept_.back().number == number - 1;
    return follows ? schwarz(2, 10) : schwarz(5, 1);
  }

  // A mode inside the bulk of the noise has a direction that is mostly noise too.
  Index modes_to_test(const Spectrum& spectrum, Ranks ranks, bool shrunk) const {
    constexpr Index kSpare = 8;
    const double a = ranks.x / windows_;
    const double b = ranks.y / windows_;
    Index above = static_cast<Index>(windows_ / 8);
    if (!shrunk) {
      const double edge = std::sqrt(a * (1 - b)) + std::sqrt(b * (1 - a));
      for (above = 0; spectrum[above].correlation > edge;) ++above;
    }
    return std::min(spectrum.count, above + kSpare);
  }

  void undo_bias(Ranks ranks, const Persistence& persistence, const Matrix& tested_y) {
    constexpr double kLargestLoss = 0.5;  // Beyond this, a first-order formula means nothing.
    Matrix kept_y(tested_y.rows(), static_cast<Index>(kept_.size()));
    Index i = 0;
    for (const KeptMode& kept : kept_) kept_y.col(i++) = tested_y.col(kept.number);
    const Vector lost = persistence.lost_windows(kept_y);

    // Of k modes, each is free in n - k/2 directions of X on average, and likewise of Y.
    const double shared = 0.5 * static_cast<double>(kept_.size());
    i = 0;
    for (KeptMode& kept : kept_) {
      const Mode mode =
          deflated(kept.mode, (ranks.x - shared) / windows_, (ranks.y - shared) / windows_);
      const double loss = std::clamp(lost[i++] / windows_, 0.0, kLargestLoss);
      const double eigenvalue = mode.eigenvalue * std::exp(-loss);
      // No mode is reported as stronger than the sample shows it.
      const double correlation = std::min(std::sqrt(1 - eigenvalue), kept.mode.correlation);
      kept.mode = {correlation, std::max(eigenvalue, kept.mode.eigenvalue)};
    }
  }

  Mode heldout_mode(const KeptMode& kept) const {
    const double correlation = std::min(heldout_[kept.number], 1.0);
    const double eigenvalue = 1 - correlation * correlation;
    return eigenvalue > 1e3 * kEpsilon ? Mode{correlation, eigenvalue} : Mode{1, 0};
  }

  double windows_;
  Vector heldout_;
  Vector errors_;
  Matrix vectors_;
  std::vector<KeptMode> kept_;
};

}  // namespace gaussib
