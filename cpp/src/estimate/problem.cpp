#include "estimate/problem.hpp"

#include "estimate/constants.hpp"

namespace gaussib::estimator {
namespace {

void require_share(const char* name, double share) {
  if (!(share >= 0 && share < 1)) refuse(name, " must be at least 0 and below 1; found ", share);
}

/// With no more windows than variables, some correlations are 1 whatever the data.
void require_windows(const Summary& summary, const Windows& used, const FitOptions& options) {
  const Index n = used.past * summary.stacking().channels_x();
  const Index m = used.future * summary.stacking().channels_y();
  const bool shrunk = options.shrinkage > 0;
  const Index variables = shrunk ? 1 : n + m;
  const Index needed = options.correct ? windows_to_correct(variables) : variables + 1;
  const double effective = summary.counts().effective();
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

Windows used_windows(const Summary& summary, const FitOptions& options) {
  require_share("shrinkage", options.shrinkage);
  require_share("noise_floor", options.noise_floor);
  require_share("centring", options.centring);
  if (options.correct && summary.capacity() < kFolds) {
    refuse("the correction needs blocks >= ", kFolds, "; found ", summary.capacity());
  }
  Windows used = summary.stacking().windows();
  const auto shorten = [](const char* name, Index& length, Index wanted) {
    if (wanted < 0 || wanted > length) {
      refuse(name, " must be from 1 to the ", length, " that was accumulated; found ", wanted);
    }
    if (wanted > 0) length = wanted;
  };
  shorten("past", used.past, options.past);
  shorten("future", used.future, options.future);
  require_windows(summary, used, options);
  return used;
}

void require_variation(const WindowCovariances& cov, bool has_target) {
  if (cov.x.diagonal().maxCoeff() == 0) refuse("no channel of series varies in the windows");
  if (cov.y.diagonal().maxCoeff() == 0) {
    refuse("no channel of ", has_target ? "target" : "series", " varies in the windows' futures");
  }
}

/// The mean over a window's steps of the covariance of one sample.
Matrix sample_covariance(const ConstView& cov, Index channels) {
  Matrix mean = Matrix::Zero(channels, channels);
  for (Index i = 0; i < cov.rows(); i += channels) mean += cov.block(i, i, channels, channels);
  return mean * (static_cast<double>(channels) / static_cast<double>(cov.rows()));
}

}  // namespace

Index windows_to_correct(Index variables) { return std::max(variables * 3 / 2 + 1, 3 * kFolds); }

Problem::Problem(const Summary& summary, const FitOptions& options)
    : summary_(summary),
      used_(used_windows(summary, options)),
      shrinkage_(options.shrinkage),
      whole_(summary.covariances(used_)) {
  require_variation(whole_, has_target());
  // Centring cannot relate a series to another.
  const double centring = options.correct && !has_target() ? options.centring : 0;
  if (options.noise_floor > 0 || centring > 0) {
    const Matrix of_x = sample_covariance(whole_.x, summary.stacking().channels_x());
    const Matrix of_y = sample_covariance(whole_.y, summary.stacking().channels_y());
    // White noise that lost the mean of every L samples has the covariances Σ (δ - 1/L).
    const double lost = centring / (1 - centring);
    addition_ = {lost * of_x.replicate(used_.past, used_.past),
                 Matrix::Zero(whole_.y.rows(), whole_.y.cols()),
                 Matrix::Zero(whole_.yx.rows(), whole_.yx.cols())};
    if (lost > 0) {
      addition_->y = lost * of_x.replicate(used_.future, used_.future);
      addition_->yx = lost * of_x.replicate(used_.future, used_.past);
    }
    addition_->x.diagonal() += options.noise_floor * of_x.diagonal().replicate(used_.past, 1);
    addition_->y.diagonal() += options.noise_floor * of_y.diagonal().replicate(used_.future, 1);
  }
  add_to(whole_);
  whole_.scale_correlations(1 - shrinkage_);
}

WindowCovariances Problem::part(const std::vector<Index>& slots, Block& work) const {
  WindowCovariances cov = summary_.covariances(used_, slots, work);
  add_to(cov);
  cov.scale_correlations(1 - shrinkage_);
  return cov;
}

WindowCovariances Problem::take_sample() {
  whole_.scale_correlations(1 / (1 - shrinkage_));
  return std::move(whole_);
}

void Problem::add_to(WindowCovariances& cov) const {
  if (!addition_) return;
  cov.x += addition_->x;
  cov.y += addition_->y;
  cov.yx += addition_->yx;
}

}  // namespace gaussib::estimator
