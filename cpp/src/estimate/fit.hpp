// From a recording's summary to its bottleneck.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "dense/solve.hpp"
#include "estimate/corrected.hpp"
#include "estimate/correction.hpp"

namespace gaussib {

struct FitOptions {
  /// Keep only the modes that can be told from noise, and undo their inflation.
  bool correct = true;

  /// Keep only this many leading modes. A request that needs a further one is refused.
  Index modes = kAllModes;

  /// From 0 to below 1: the share of every correlation that is taken off before solving, as if
  /// each variable held independent noise. It allows fewer windows than variables.
  double shrinkage = 0;

  /// A shorter past or future than was accumulated, on the same windows; 0 for all of it.
  Index past = 0;
  Index future = 0;

  int threads = 0;  // 0 takes default_threads().
};

/// What a recording's bottleneck rests on.
struct Evidence {
  Index windows = 0;
  Vector sample_correlations;
  Vector heldout_correlations;  // of the leading modes that were tested
  Vector heldout_errors;
  double heldout_information = kNaN;
  std::vector<Index> kept;  // each mode's number among the sample's, if corrected
};

class Fit : public Bottleneck {
 public:
  Fit(const Batch& batch, Evidence evidence)
      : Bottleneck(batch[0]), batch_(batch), evidence_(std::move(evidence)) {}

  const Batch& batch() const { return batch_; }
  const Evidence& evidence() const { return evidence_; }
  Index windows() const { return evidence_.windows; }

  /// The textbook estimates, which are inflated.
  const Vector& sample_correlations() const { return evidence_.sample_correlations; }

  /// What the leading ones come to on windows that they were not fitted to, if corrected.
  const Vector& heldout_correlations() const { return evidence_.heldout_correlations; }
  const Vector& heldout_errors() const { return evidence_.heldout_errors; }
  double heldout_information() const { return evidence_.heldout_information; }

 private:
  Batch batch_;
  Evidence evidence_;
};

/// The fewest windows on which the correction works, for n + m variables; 1 under shrinkage.
inline Index windows_to_correct(Index variables) {
  return std::max(variables * 3 / 2 + 1, 3 * Folds::kCount);
}

namespace detail {

inline Windows used_windows(const Summary& summary, const FitOptions& options) {
  Windows used = summary.stacking().windows();
  const auto shorten = [](const char* name, Index& length, Index wanted) {
    if (wanted < 0 || wanted > length) {
      refuse(name, " must be from 1 to the ", length, " that was accumulated; found ", wanted);
    }
    if (wanted > 0) length = wanted;
  };
  shorten("past", used.past, options.past);
  shorten("future", used.future, options.future);
  return used;
}

/// With no more windows than variables, some correlations are 1 whatever the data.
inline void require_windows(const Summary& summary, const Windows& used,
                            const FitOptions& options) {
  const Index n = used.past * summary.stacking().channels_x();
  const Index m = used.future * summary.stacking().channels_y();
  const bool shrunk = options.shrinkage > 0;
  const Index variables = shrunk ? 1 : n + m;
  const Index needed = options.correct ? windows_to_correct(variables) : variables + 1;
  double weight = 0;
  double squared_weight = 0;
  for (Index i = 0; i < summary.capacity(); ++i) {
    weight += summary.block(i).counts().weight;
    squared_weight += summary.block(i).counts().squared_weight;
  }
  const double effective = Counts{0, weight, squared_weight}.effective();
  if (effective + 1e-6 >= static_cast<double>(needed)) return;
  refuse("too few windows: found ", summary.windows(), " of ", summary.stacking().windows().span(),
         " samples each",
         effective + 0.5 < static_cast<double>(summary.windows())
             ? ", whose weights make them worth " + std::to_string(std::lround(effective))
             : "",
         summary.notes.dropped > 0
             ? " (" + std::to_string(summary.notes.dropped) + " more touch a gap)"
             : "",
         ", but ", n, " variables of the past and ", m, " of the future need at least ", needed,
         "; use a longer recording, with time as the first axis, shorter windows",
         shrunk ? "" : ", fewer channels or shrinkage");
}

inline void require_variation(const WindowCovariances& cov, bool has_target) {
  if (cov.x.diagonal().maxCoeff() == 0) refuse("no channel of series varies in the windows");
  if (cov.y.diagonal().maxCoeff() == 0) {
    refuse("no channel of ", has_target ? "target" : "series", " varies in the windows' futures");
  }
}

/// Filters that were found under shrinkage, scaled and signed for the samples as they really are.
inline void unshrink(ModePairs& pairs, const WindowCovariances& cov) {
  orthonormalise(pairs.x, cov.x, cov.precision);
  orthonormalise(pairs.y, cov.y, cov.precision);
  const Vector variances = cov.x.diagonal();
  for (Index i = 0; i < pairs.x.cols(); ++i) {
    const Vector before = pairs.x.col(i);
    baseline::orient(pairs.x.col(i).data(), variances.data(), variances.size());
    if (pairs.x.col(i) != before) pairs.y.col(i) *= -1;
  }
}

}  // namespace detail

inline Fit estimate(const Summary& summary, const FitOptions& options) {
  const Policy policy{Errors::raise, options.threads};
  Options solving{policy, options.modes};
  solving.validate();
  const ThreadLimit limit(options.threads);
  if (!(options.shrinkage >= 0 && options.shrinkage < 1)) {
    refuse("shrinkage must be at least 0 and below 1; found ", options.shrinkage);
  }
  if (options.correct && summary.capacity() < Folds::kCount) {
    refuse("the correction needs blocks >= ", Folds::kCount, "; found ", summary.capacity());
  }
  const Windows used = detail::used_windows(summary, options);
  detail::require_windows(summary, used, options);
  WindowCovariances cov = summary.covariances(used);
  detail::require_variation(cov, summary.stacking().has_target());
  cov.scale_correlations(1 - options.shrinkage);
  Layout layout{used.past, cov.mean_x, cov.mean_y};
  Evidence evidence;
  evidence.windows = summary.windows();

  if (!options.correct) {
    solving.precision = cov.precision;
    const Batch batch =
        solve_batch(StackView::of(cov.x), StackView::of(cov.y), StackView::of(cov.xy()), solving);
    const Source& solved = batch.source();
    evidence.sample_correlations =
        ConstVectorMap(solved.spectrum(0).correlations, solved.mode_count(0));
    return {batch.with_layout(std::move(layout)), std::move(evidence)};
  }

  const Correction correction(summary, used, cov, options.shrinkage, options.threads);
  evidence.sample_correlations = correction.sample_correlations();
  evidence.heldout_correlations = correction.heldout();
  evidence.heldout_errors = correction.errors();
  evidence.heldout_information = correction.heldout_information();
  evidence.kept = correction.numbers();

  ModePairs pairs = correction.pairs();
  Ranks ranks = correction.ranks();
  WindowCovariances sample = options.shrinkage > 0 ? summary.covariances(used) : std::move(cov);
  if (options.shrinkage > 0) {
    detail::unshrink(pairs, sample);
    const auto most = static_cast<int>(std::min<Index>(summary.windows() - 1, 1 << 30));
    ranks = {std::min(ranks.x, most), std::min(ranks.y, most)};
  }
  const auto source = std::make_shared<CorrectedSource>(
      std::move(sample), ranks, correction.strengths(), pairs, options.modes);
  return {Batch(source, {}, policy).with_layout(std::move(layout)), std::move(evidence)};
}

}  // namespace gaussib
