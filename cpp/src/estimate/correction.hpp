// Which of a sample's modes can be told from noise, and how strong they really are.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <mutex>
#include <vector>

#include "estimate/folds.hpp"
#include "estimate/persistence.hpp"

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
  /// `cov` are the summary's covariances after any shrinkage.
  Correction(const Summary& summary, const Windows& used, const WindowCovariances& cov,
             double shrinkage, int threads)
      : windows_(cov.counts.effective()) {
    const Folds folds(summary, used);
    if (folds.count() < 2) refuse("the windows lie too close together in time to hold any out");
    const ThreadLimit limit(threads);
    std::mutex mutex;
    std::unique_ptr<PairedSource> solved;
    ModePairs pairs;
    const auto count_modes = [&] {
      const std::scoped_lock lock(mutex);
      if (!solved) {
        solved = std::make_unique<PairedSource>(cov.view(), kAllModes, threads);
        ranks_ = solved->ranks(0);
        pairs = solved->pairs(modes_to_test(solved->spectrum(0), shrinkage > 0));
      }
      return pairs.x.cols();
    };
    heldout_ = folds.hold_out(count_modes, shrinkage, threads);
    const Index tested = heldout_.size();
    const PairedSource& sample = *solved;
    const Spectrum spectrum = sample.spectrum(0);
    sample_correlations_ = ConstVectorMap(spectrum.correlations, sample.mode_count(0));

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
      undo_bias(persistence, pairs.y, summary.windows_per_trial());
      cap_unless_it_matters(spectrum);
    }
    std::stable_sort(kept_.begin(), kept_.end(), [](const KeptMode& a, const KeptMode& b) {
      return a.mode.eigenvalue < b.mode.eigenvalue;
    });
    pairs_ = {kept_columns(pairs.x), kept_columns(pairs.y)};
  }

  /// The kept modes, strongest first: their numbers among the sample's, strengths and directions.
  std::vector<Index> numbers() const { return of_kept(&KeptMode::number); }
  std::vector<Mode> strengths() const { return of_kept(&KeptMode::mode); }
  const ModePairs& pairs() const { return pairs_; }

  Ranks ranks() const { return ranks_; }
  const Vector& sample_correlations() const { return sample_correlations_; }
  const Vector& heldout() const { return heldout_; }

  /// The standard error of each held-out correlation, if its mode were noise.
  const Vector& errors() const { return errors_; }

  /// The bits that the kept modes showed on windows that they were not fitted to.
  double heldout_information() const {
    double bits = 0;
    for (const KeptMode& kept : kept_) bits += heldout_mode(kept).information();
    return bits;
  }

 private:
  struct KeptMode {
    Index number;
    Mode mode;
  };

  template <class Field>
  std::vector<Field> of_kept(Field KeptMode::* field) const {
    std::vector<Field> fields;
    fields.reserve(kept_.size());
    for (const KeptMode& kept : kept_) fields.push_back(kept.*field);
    return fields;
  }

  Matrix kept_columns(const Matrix& tested) const {
    Matrix columns(tested.rows(), static_cast<Index>(kept_.size()));
    Index i = 0;
    for (const KeptMode& kept : kept_) columns.col(i++) = tested.col(kept.number);
    return columns;
  }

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
  Index modes_to_test(const Spectrum& spectrum, bool shrunk) const {
    constexpr Index kSpare = 8;
    const double a = ranks_.x / windows_;
    const double b = ranks_.y / windows_;
    Index above = static_cast<Index>(windows_ / 8);
    if (!shrunk) {
      const double edge = std::sqrt(a * (1 - b)) + std::sqrt(b * (1 - a));
      for (above = 0; spectrum[above].correlation > edge;) ++above;
    }
    return std::min(spectrum.count, above + kSpare);
  }

  void undo_bias(const Persistence& persistence, const Matrix& tested_y, double trial) {
    constexpr double kLargestLoss = 0.45;  // Beyond this, an expansion in 1/N means nothing.
    const Vector lost = persistence.lost_windows(kept_columns(tested_y), trial);

    // Of k modes, each is free in n - k/2 directions of X on average, and likewise of Y.
    const double shared = 0.5 * static_cast<double>(kept_.size());
    Index i = 0;
    for (KeptMode& kept : kept_) {
      const Mode mode =
          deflated(kept.mode, (ranks_.x - shared) / windows_, (ranks_.y - shared) / windows_);
      const double loss = std::clamp(lost[i++] / windows_, 0.0, kLargestLoss);
      // The loss was found from autocorrelations that fall short for the same reason, so this
      // takes off more than the first-order exp(-loss).
      const double eigenvalue = mode.eigenvalue * std::sqrt(1 - 2 * loss);
      kept.mode = {std::sqrt(1 - eigenvalue), eigenvalue};
    }
  }

  // No mode is reported as stronger than the sample shows it, unless that would take off more than
  // 2% of the information, and more than its standard error of √(Σ ρ²/N) nats.
  void cap_unless_it_matters(const Spectrum& sample) {
    double bits = 0;
    double excess = 0;
    double variance = 0;
    for (const auto& [number, mode] : kept_) {
      if (mode.eigenvalue == 0) continue;
      bits += mode.information();
      excess += std::max(mode.information() - sample[number].information(), 0.0);
      variance += mode.correlation * mode.correlation / windows_;
    }
    if (excess > std::max(0.02 * bits, std::sqrt(variance) / kLn2)) return;
    for (auto& [number, mode] : kept_) {
      mode = {std::min(mode.correlation, sample[number].correlation),
              std::max(mode.eigenvalue, sample[number].eigenvalue)};
    }
  }

  Mode heldout_mode(const KeptMode& kept) const {
    const double correlation = std::min(heldout_[kept.number], 1.0);
    const double eigenvalue = 1 - correlation * correlation;
    return eigenvalue > 1e3 * kEpsilon ? Mode{correlation, eigenvalue} : Mode{1, 0};
  }

  double windows_;
  Ranks ranks_{};
  Vector sample_correlations_;
  Vector heldout_;
  Vector errors_;
  ModePairs pairs_;
  std::vector<KeptMode> kept_;
};

}  // namespace gaussib
