#include "estimate/estimate.hpp"

#include "dense/solve.hpp"
#include "estimate/constants.hpp"
#include "estimate/corrected.hpp"
#include "estimate/distributions.hpp"
#include "estimate/strengths.hpp"

namespace gaussib {
namespace estimator {
namespace {

/// Filters that were found under shrinkage, scaled and signed for the samples as they really are.
void unshrink(ModePairs& pairs, const WindowCovariances& cov) {
  orthonormalise(pairs.x, cov.x, cov.precision);
  orthonormalise(pairs.y, cov.y, cov.precision);
  const Vector variances = cov.x.diagonal();
  for (Index i = 0; i < pairs.x.cols(); ++i) {
    const Vector before = pairs.x.col(i);
    baseline::orient(pairs.x.col(i).data(), variances.data(), variances.size());
    if (pairs.x.col(i) != before) pairs.y.col(i) *= -1;
  }
}

/// Refuses a mode of λ = 0 that only rounding makes so.
void require_repeats(const Problem& problem, const FitOptions& options) {
  const Windows& used = problem.windows();
  const bool share_samples = used.lag <= 0 && used.lag + used.future > 1 - used.past;
  if (share_samples && !problem.has_target()) return;
  const Matrix joint = problem.whole().joint();
  const Whitener<> factor(strided(joint), "the windows", {joint.rows(), problem.whole().precision});
  if (factor.inverse_norm() < kLargestRepeatCondition) return;

  const Stacking& stacking = problem.summary().stacking();
  const Index in_y = factor.variable(factor.rank() - 1) - problem.whole().x.rows();
  const bool of_target = problem.has_target() && in_y >= 0;
  const Index channel = of_target ? in_y % stacking.channels_y()
                                  : factor.variable(factor.rank() - 1) % stacking.channels_x();
  const std::vector<std::string>& names = of_target ? options.target_names : options.names;
  const auto at = static_cast<std::size_t>(channel);
  refuse(
      "channel ", at < names.size() ? "'" + names[at] + "'" : std::to_string(at), " of ",
      of_target ? "target" : "series",
      " is so smooth that its windows predict it to within rounding, as after a steep filter. Its "
      "information is then set by the filter, and cannot be resolved; say how much noise it really "
      "holds, such as noise_floor=0.001, or keep fewer of its samples");
}

std::vector<double> correlations_of(const Source& solved) {
  const double* correlations = solved.spectrum(0).correlations;
  return {correlations, correlations + solved.mode_count(0)};
}

Batch textbook(const Problem& problem, const FitOptions& options, Options solving,
               Evidence& evidence) {
  const WindowCovariances& cov = problem.whole();
  solving.precision = cov.precision;
  Batch batch =
      solve_batch(StackView::of(cov.x), StackView::of(cov.y), StackView::of(cov.xy()), solving);
  evidence.sample_correlations = correlations_of(batch.source());
  evidence.heldout_information = kNaN;
  if (batch.source().spectrum(0)[0].eigenvalue == 0) require_repeats(problem, options);
  return batch;
}

Batch corrected(Problem& problem, const FitOptions& options, const Policy& policy,
                Evidence& evidence) {
  const Folds folds(problem);
  CrossValidation cv(problem, folds);
  const Strengths strengths(problem, folds, cv);
  evidence.sample_correlations = correlations_of(*cv.whole);
  strengths.write(evidence);

  if (evidence.keeps_pooled) cv.pairs = cv.whole->pairs(cv.whole->sizes().modes);
  const auto kept_columns = [&](const Matrix& all) -> Matrix {
    return all(Eigen::seqN(0, all.rows()), evidence.kept);
  };
  ModePairs pairs{kept_columns(cv.pairs.x), kept_columns(cv.pairs.y)};
  std::vector<Mode> modes;
  for (const Strengths::Kept& mode : strengths.kept()) modes.push_back(mode_of_nats(mode.nats));
  if (!modes.empty() && modes[0].eigenvalue == 0) require_repeats(problem, options);

  Ranks ranks = cv.whole->ranks(0);
  cv.whole.reset();
  WindowCovariances sample = problem.take_sample();
  if (problem.is_shrunk()) {
    unshrink(pairs, sample);
    const auto most = static_cast<int>(std::min<Index>(evidence.windows - 1, 1 << 30));
    ranks = {std::min(ranks.x, most), std::min(ranks.y, most)};
  }
  const Summary& summary = problem.summary();
  Vector between = summary.trial_means().variances(pairs.x).cwiseMin(1);
  if (summary.notes.trials == 0) between.setZero();
  evidence.between_trials.assign(between.begin(), between.end());
  return {std::make_shared<CorrectedSource>(std::move(sample), ranks, modes, pairs, options.modes),
          {},
          policy};
}

}  // namespace
}  // namespace estimator

Batch estimate(const Summary& summary, const FitOptions& options, Evidence& evidence) {
  const Options solving{{Errors::raise, options.threads}, options.modes};
  solving.validate();
  const ThreadLimit limit(options.threads);
  estimator::Problem problem(summary, options);
  Layout layout{problem.windows().past, problem.whole().mean_x, problem.whole().mean_y};
  evidence = {};
  evidence.windows = summary.windows();
  for (Index c = 0; c < summary.stacking().channels_x(); ++c) {
    evidence.channel_means.push_back(problem.whole().mean_x[c]);
    evidence.channel_variances.push_back(problem.whole().x(c, c));
  }
  const Batch batch = options.correct ? estimator::corrected(problem, options, solving, evidence)
                                      : estimator::textbook(problem, options, solving, evidence);
  return batch.with_layout(std::move(layout));
}

Interval information_interval(const Evidence& evidence, double information, double level) {
  if (evidence.held_out == HeldOut::nothing) refuse("an interval needs a corrected fit");
  if (!(level >= 0 && level < 1)) refuse("level must be at least 0 and below 1; found ", level);
  const double t = estimator::student_quantile((1 - level) / 2, evidence.effective_parts - 1);
  const double reach = t * evidence.information_error;
  return {std::max(information - reach, 0.0),
          information + std::max(evidence.left_out_information + t * evidence.total_error, reach)};
}

}  // namespace gaussib
