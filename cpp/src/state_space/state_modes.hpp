// The modes of one state-space process, for any windows, from the summaries of their spans.
#pragma once

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "linalg/cosine_sine.hpp"
#include "state_space/doubling.hpp"

namespace gaussib::detail {

/// A run of samples that belongs to X, to Y, to both or to neither.
struct Period {
  Index length;
  bool in_x;
  bool in_y;
};

/// Cuts time at the ends of both finite windows, oldest first.
inline std::vector<Period> periods_of(const Horizon& horizon) {
  const Index x_begin = 1 - horizon.past;
  const Index y_end = horizon.lag + horizon.future;
  std::array<Index, 4> cuts = {x_begin, 1, horizon.lag, y_end};
  std::sort(cuts.begin(), cuts.end());
  std::vector<Period> periods;
  for (std::size_t i = 0; i < 3; ++i) {
    const Index t = cuts[i];
    if (cuts[i + 1] == t) continue;
    periods.push_back({cuts[i + 1] - t, x_begin <= t && t < 1, horizon.lag <= t && t < y_end});
  }
  return periods;
}

/// Ends each infinite window the given number of samples beyond the other window.
inline Horizon with_finite_windows(Horizon horizon, Index more_past, Index more_future) {
  if (horizon.past == kForever) horizon.past = more_past + std::max<Index>(1 - horizon.lag, 0);
  if (horizon.future == kForever)
    horizon.future = more_future + std::max<Index>(1 - horizon.lag, 0);
  return horizon;
}

/// The most modes that there can be: s, and more where the windows overlap.
inline Index most_modes(const Horizon& horizon, Index states, Index inputs, Index targets) {
  Index x = 0;
  Index y = 0;
  for (const Period& period : periods_of(with_finite_windows(horizon, states, states))) {
    const Index most = period.in_x && period.in_y ? kForever : states;
    if (period.in_x) x += std::min(most, period.length * inputs);
    if (period.in_y) y += std::min(most, period.length * targets);
  }
  return std::min(x, y);
}

class StateModes {
 public:
  StateModes(const LinearModel& model, Index problem, const Horizon& horizon) {
    const SpanReducer reducer(model, problem);
    const ConstMatrixMap observation = model.sensor.observation[problem];
    SpanDoubler input(reducer, reducer.sample(Readout::observing(observation)));
    SpanDoubler other(reducer, reducer.sample(readout_of(horizon.target, observation)));
    SpanDoubler& target = horizon.target.kind == Predicted::Kind::observation ? input : other;
    windows_ = with_finite_windows(horizon, horizon.past == kForever ? input.settled_length() : 0,
                                   horizon.future == kForever ? target.settled_length() : 0);
    const Index shared = lay_out(reducer, input, target);
    if (shared * (input.sample()->count() + target.sample()->count()) > kMostSharedAsRoots) {
      solve_covariances();
    } else {
      solve_roots();
    }
    variances_ = reducer.channel_roots(Readout::observing(observation)).colwise().squaredNorm();
  }

  /// The same, but a λ that still falls with the length of the longest windows is taken to its
  /// limit of 0.
  static StateModes in_the_limit(const LinearModel& model, Index problem, Horizon horizon) {
    StateModes modes(model, problem, horizon);
    const Horizon& cut = modes.windows_;
    const bool is_endless = horizon.past == kForever && horizon.future == kForever;
    if (!is_endless || std::min(cut.past, cut.future) < kLongestWindow) return modes;
    horizon.past = cut.past / 2;
    horizon.future = cut.future / 2;
    const StateModes shorter(model, problem, horizon);
    Index falling = 0;
    while (modes[falling].eigenvalue <= 0.75 * shorter[falling].eigenvalue) ++falling;
    modes.set_exact(falling);
    return modes;
  }

  Index count() const { return correlations_.size(); }

  /// With the infinite ones cut where they have settled.
  const Horizon& windows() const { return windows_; }

  Mode operator[](Index i) const {
    return i < correlations_.size() ? Mode{correlations_[i], eigenvalues_[i]} : Mode{};
  }

  Ranks ranks() const {
    constexpr Index kLargest = std::numeric_limits<int>::max();
    return {static_cast<int>(std::min(x_.rank, kLargest)),
            static_cast<int>(std::min(y_.rank, kLargest))};
  }

  /// The leading vectors, padded with zeros to the size of `out`.
  void vectors(View out) const {
    out.setZero();
    const Index count = std::min(out.cols(), weights_.cols());
    if (count == 0) return;
    const Index channels = variances_.size();
    Index row = windows_.past * channels;
    Index summary = 0;
    for (const SharedSpan& part : x_.parts) {
      row -= part->length * channels;
      part->expand(weights_.block(summary, 0, part->count(), count),
                   out.block(row, 0, part->length * channels, count));
      summary += part->count();
    }
    orient_filters(out, variances_);
  }

 private:
  // Beyond this many variables in the windows' overlap, Jacobi's method is too slow.
  static constexpr Index kMostSharedAsRoots = 128;

  /// X or Y: its spans, oldest first, and their summaries.
  struct Window {
    std::vector<SharedSpan> parts;
    std::vector<Matrix> summaries;
    Index count = 0;
    Index rank = 0;

    void add(const SharedSpan& part, const SpanSequence& sequence) {
      parts.push_back(part);
      summaries.push_back(sequence.summaries(*part));
      count += part->count();
      rank += part->rank;
    }

    Matrix take_roots() {
      Matrix out(summaries.front().rows(), count);
      Index first = 0;
      for (const Matrix& part : std::exchange(summaries, {})) {
        out.middleCols(std::exchange(first, first + part.cols()), part.cols()) = part;
      }
      return out;
    }

    WhiteBasis whiten() {
      Matrix sensitivity;
      for (const auto& part : parts) sensitivity = block_diagonal(sensitivity, part->sensitivity);
      WhiteBasis basis = WhiteBasis::of(take_roots(), sensitivity);
      rank -= count - basis.rank();
      return basis;
    }
  };

  // Returns how many samples the windows share. Those are kept as they are, one by one.
  Index lay_out(const SpanReducer& reducer, SpanDoubler& input, SpanDoubler& target) {
    const std::vector<Period> periods = periods_of(windows_);
    std::vector<SharedSpan> parts;
    Index shared = 0;
    Index noises = 0;
    for (const Period& period : periods) {
      if (period.in_x && period.in_y) {
        shared = period.length;
        parts.push_back(input.sample());
      } else if (period.in_x || period.in_y) {
        parts.push_back(reducer.focus((period.in_x ? input : target).of_length(period.length),
                                      parts.empty() ? Ends::finish : Ends::start));
      } else {
        parts.push_back(SpanDoubler(reducer, reducer.silence()).of_length(period.length));
      }
      noises += parts.back()->from_noise.rows() * (period.in_x && period.in_y ? shared : 1);
    }
    const auto variables =
        static_cast<double>(shared * (input.sample()->count() + target.sample()->count()));
    require_memory(variables * (2 * static_cast<double>(noises) + 3 * variables),
                   "the samples that the windows share", "let the windows overlap less");

    SpanSequence sequence(reducer, noises);
    for (std::size_t i = 0; i < periods.size(); ++i) {
      const bool is_shared = periods[i].in_x && periods[i].in_y;
      for (Index repeat = 0; repeat < (is_shared ? shared : 1); ++repeat) {
        if (periods[i].in_x) x_.add(parts[i], sequence);
        if (periods[i].in_y) y_.add(is_shared ? target.sample() : parts[i], sequence);
        sequence.pass(*parts[i]);
      }
    }
    return shared;
  }

  void solve_roots() {
    const WhiteBasis x = x_.whiten();
    const WhiteBasis y = y_.whiten();
    const linalg::Angles angles = linalg::principal_angles(x.roots, y.roots);
    correlations_ = angles.squared_cosines.cwiseSqrt();
    eigenvalues_ = angles.squared_sines;
    weights_ = linalg::times(x.mix, angles.directions);
    const Matrix partners =
        linalg::inner_products(y.roots, linalg::times(x.roots, angles.directions));
    const Vector rounding = x.rounding(angles.directions) + y.rounding(partners);
    Index exact = 0;
    while (exact < rounding.size() && eigenvalues_[exact] <= std::pow(rounding[exact], 2)) ++exact;
    set_exact(exact);
  }

  void set_exact(Index leading) {
    correlations_.head(leading).setOnes();
    eigenvalues_.head(leading).setZero();
  }

  void solve_covariances() {
    const Matrix x = x_.take_roots();
    const Matrix y = y_.take_roots();
    const Matrix cov_x = linalg::inner_products(x, x);
    const Matrix cov_y = linalg::inner_products(y, y);
    const Matrix cov_xy = linalg::inner_products(x, y);
    const DenseSource dense({strided(cov_x), strided(cov_y), strided(cov_xy)}, kAllModes, 1);
    const Spectrum spectrum = dense.spectrum(0);
    correlations_ = ConstVectorMap(spectrum.correlations, spectrum.count);
    eigenvalues_ = ConstVectorMap(spectrum.eigenvalues, spectrum.count);
    weights_.resize(x.cols(), spectrum.count);
    dense.vectors(0, weights_);
    x_.rank -= x_.count - dense.ranks(0).x;
    y_.rank -= y_.count - dense.ranks(0).y;
  }

  Horizon windows_;
  Window x_;
  Window y_;
  Vector variances_;  // of the input's channels
  Vector correlations_;
  Vector eigenvalues_;
  Matrix weights_;  // each mode in terms of the summaries of X
};

}  // namespace gaussib::detail
