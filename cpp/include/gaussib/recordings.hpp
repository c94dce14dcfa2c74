// The exact covariance of a recording's windows, without forming them: streamed and mergeable.
#pragma once

#include <memory>

#include "gaussib/fit.hpp"
#include "gaussib/outliers.hpp"
#include "gaussib/status.hpp"
#include "gaussib/windows.hpp"

namespace gaussib {

class ScreenedSums;

/// The covariances of the explicit windows, divided by N - 1. X is newest sample first.
struct SampleCovariances {
  Matrix x;
  Matrix y;
  Matrix xy;
  Vector mean_x;
  Vector mean_y;
};

/// The sums behind a fit, whose memory does not grow with the recording. Series are time x
/// channels, and NaN in them is a gap. No window crosses from one trial to the next. What is
/// refused changes nothing. Const methods may be called from several threads at once.
class GAUSSIB_API Moments {
 public:
  static constexpr Index kDefaultBlocks = 20;

  /// With no target channels, the series is its own target. The sums are kept for `blocks` parts of
  /// the recording, to hold them out. The correction needs at least 5, and the textbook estimate 1.
  /// Glitches and fill values are gaps too, unless `screening` keeps them. To judge them, up to 319
  /// rows of an open trial wait, and a read then works on a copy of the sums; end_trial() spares
  /// it.
  Moments(Index channels, Windows windows, Index target_channels = 0, Index blocks = kDefaultBlocks,
          const Screening& screening = {});
  Moments(const Moments& other);
  Moments(Moments&& other) noexcept;
  Moments& operator=(const Moments& other);
  Moments& operator=(Moments&& other) noexcept;
  ~Moments();

  /// The windows so far, and those that were left out because they touch a gap.
  Index windows() const;
  Index dropped_windows() const;

  /// The glitches and fill values that were taken for gaps.
  Outliers outliers() const;

  /// Starts a new trial. Its weight applies to each of its windows. Trials of one group, such as a
  /// subject, are held out together.
  void add(const MatrixIn& series, double weight = 1, Index group = kOwnGroup);
  void add(const MatrixIn& series, const MatrixIn& target, double weight = 1,
           Index group = kOwnGroup);

  /// Continues the last trial.
  void extend(const MatrixIn& chunk, const MatrixIn& target = {});

  /// Continues the last trial by one sample, without allocating.
  void push(const MatrixIn& sample, const MatrixIn& target = {}, Status* status = nullptr);

  /// The next sample starts a new trial, of this weight and group.
  void end_trial(double next_weight = 1, Index next_group = kOwnGroup);

  /// Forgets everything, without allocating.
  void clear();

  /// As if the other's trials had been added here. Its last trial can be extended.
  Moments& operator+=(const Moments& other);

  friend Moments operator+(Moments first, const Moments& second) {
    first += second;
    return first;
  }

  /// Of all the windows so far.
  SampleCovariances covariances() const {
    SampleCovariances out;
    write_covariances(out.x, out.y, out.xy, out.mean_x, out.mean_y);
    return out;
  }

  /// The bottleneck of the windows so far.
  Fit bottleneck(const FitOptions& options = {}) const {
    Evidence evidence;
    const Batch batch = solve(options, evidence);
    return {batch, std::move(evidence)};
  }

 private:
  using Out = detail::MatrixOut;
  void write_covariances(Out x, Out y, Out xy, Out mean_x, Out mean_y) const;
  Batch solve(const FitOptions& options, Evidence& evidence) const;

  std::unique_ptr<ScreenedSums> sums_;
};

}  // namespace gaussib
