// Spans of time, each summed up by a few variables. All that a span's samples say of the
// rest of the process, they say through the states at its two ends, so 2s variables suffice. Two
// spans join into one, and a window of k samples takes log k joins: a square-root form of the
// doubling algorithm for the Riccati equation, which needs no inverse of any model matrix.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "linalg/reflectors.hpp"
#include "state_space/linear_model.hpp"
#include "state_space/white_basis.hpp"

namespace gaussib::detail {

struct ReducedSpan;
using SharedSpan = std::shared_ptr<const ReducedSpan>;

/// Its variables are the `count` summaries, then the state at its last sample.
struct ReducedSpan {
  Matrix from_state;  // their weights on the state just before it, s x (count + s)
  Matrix from_noise;  // and on unit noises of its own
  Matrix sensitivity;
  Index length = 1;
  Index rank = 0;  // of all its samples

  /// The summaries in terms of those of `older` and `newer`, or of one sample if both are null.
  Matrix mix;
  SharedSpan older;
  SharedSpan newer;

  Index count() const { return mix.cols(); }

  /// Turns weights on the summaries into weights on the samples, newest first.
  void expand(const ConstView& weights, View out) const;
};

/// Which states the summaries must be sufficient for.
enum class Ends : std::uint8_t { both, start, finish };

/// Makes the spans of one process.
class SpanReducer {
 public:
  SpanReducer(const LinearModel& model, Index problem);

  Index states() const { return states_; }

  /// The stationary state as variables: P = rootᵀ root.
  const Matrix& state_root() const { return given_root_; }

  // Spans may work in coordinates of their own, in which the next four are.
  const Matrix& own_state_root() const { return state_root_; }
  const Matrix& own_transition() const { return transition_; }
  const Matrix& own_process_root() const { return process_root_; }
  Matrix own_weights(const Matrix& given) const;

  /// From the own state as variables to the given one.
  Matrix to_given(const Matrix& own) const;

  const Matrix& sensor_root() const { return sensor_root_; }

  /// The channels of one sample as variables.
  Matrix channel_roots(const Readout& readout) const;

  /// One sample, whose summaries are its independent channels. All samples have the same noises.
  SharedSpan sample(const Readout& readout) const;

  /// A step in which nothing is read.
  SharedSpan silence() const;

  SharedSpan join(const SharedSpan& older, const SharedSpan& newer) const;

  /// The same span with no more summaries than the given ends need.
  SharedSpan focus(const SharedSpan& whole, Ends ends) const;

  /// Whether the samples leave the two ends independent, so that further ones would add nothing.
  bool separates_ends(const ReducedSpan& span) const;

 private:
  // Combinations of the scaled channels. Those that depend on each other, to the precision that was
  // given, share the weight as in the dense solver: it is the shortest in standard deviations.
  Matrix independent_channels(const Readout& readout, const Vector& scales) const;

  // A nearly singular P has lost the digits of its root, which a long silence finds again.
  void find_state_root(const ConstView& cov);

  // A span's variables when it starts from the stationary state.
  Matrix roots(const ReducedSpan& span) const;

  Matrix end_roots(const Matrix& all, Ends ends) const;

  // Replaces the summaries by white ones, and drops those that are uncorrelated with the ends.
  SharedSpan summarise(ReducedSpan span, Ends ends) const;

  Index states_;
  const TriangularForm* form_;
  Matrix transition_;
  Matrix process_root_;
  Matrix sensor_root_;
  Matrix state_root_;
  Matrix given_root_;
  double precision_;  // of the sensor
};

/// Spans of any length that repeat one sample, from those of 1, 2, 4, ... samples.
class SpanDoubler {
 public:
  SpanDoubler(const SpanReducer& reducer, SharedSpan sample);

  const SharedSpan& sample() const { return doubled_.front(); }

  SharedSpan of_length(Index length);

  /// A length that stands for an infinite window, and holds at least s numbers. It is
  /// kLongestWindow if the spectrum has a zero, for then the filters never die out.
  Index settled_length();

 private:
  SharedSpan doubled(std::size_t level);

  const SpanReducer& reducer_;
  std::vector<SharedSpan> doubled_;
};

/// Lays spans end to end, starting from the stationary state, over common unit noises.
class SpanSequence {
 public:
  /// `noises` counts those of all the spans to come.
  SpanSequence(const SpanReducer& reducer, Index noises);

  Matrix state() const { return reducer_.to_given(state_); }

  /// The summaries of a span that starts now.
  Matrix summaries(const ReducedSpan& span) const { return variables(span, 0, span.count()); }

  void pass(const ReducedSpan& span);

 private:
  Matrix variables(const ReducedSpan& span, Index first, Index count) const;

  const SpanReducer& reducer_;
  Matrix state_;
  Index used_;
};

}  // namespace gaussib::detail
