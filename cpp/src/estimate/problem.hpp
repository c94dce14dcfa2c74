// What the estimator is asked, and the covariances that it solves.
#pragma once

#include <optional>

#include "gaussib/fit.hpp"
#include "moments/summary.hpp"

namespace gaussib::estimator {

/// A summary under the options of one fit.
class Problem {
 public:
  /// Refuses too few windows, and a side that does not vary.
  Problem(const Summary& summary, const FitOptions& options);

  /// What the options add to the covariances of any set of windows: the noise floor, and what
  /// centring took off. It is the same in either order of X's samples.
  struct Addition {
    Matrix x;
    Matrix y;
    Matrix yx;
  };

  const Summary& summary() const { return summary_; }
  const Windows& windows() const { return used_; }
  bool has_target() const { return summary_.stacking().has_target(); }
  bool is_shrunk() const { return shrinkage_ > 0; }
  const std::optional<Addition>& addition() const { return addition_; }

  /// The number of equally weighted windows that the recording is worth.
  double size() const { return whole_.counts.effective(); }

  /// Of all the windows, and of the blocks in these slots, with the addition and the shrinkage.
  const WindowCovariances& whole() const { return whole_; }
  WindowCovariances part(const std::vector<Index>& slots, Block& work) const;

  /// Of all the windows, without the shrinkage. The problem cannot be used afterwards.
  WindowCovariances take_sample();

 private:
  void add_to(WindowCovariances& cov) const;

  const Summary& summary_;
  Windows used_;
  double shrinkage_;
  WindowCovariances whole_;
  std::optional<Addition> addition_;
};

/// The fewest windows on which the correction works, for n + m variables; 1 under shrinkage.
Index windows_to_correct(Index variables);

}  // namespace gaussib::estimator
