// Recursive filters, y[t] = C (z[t] - mean) + D y[t-1] + ξ[t]: running, scoring and learning them.
// They are those of McIntosh's poster "Learning Predictive Filters".
#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <string>
#include <vector>

#include "gaussib/detail/noise.hpp"
#include "gaussib/matrix.hpp"
#include "gaussib/processes.hpp"
#include "gaussib/status.hpp"
#include "gaussib/streaming.hpp"

namespace gaussib {

/// A stable filter, whose noise ξ has unit covariance. `step` streams and never allocates; `run`
/// takes a whole series, and leaves the stream alone. Both start from rest. A sample with NaN is a
/// gap: its output is NaN, and the filter starts anew. Copies share their coefficients.
class GAUSSIB_API RecursiveFilter {
 public:
  /// `gain` is C (states x channels) and `feedback` is D. An empty mean is zero.
  RecursiveFilter(const MatrixIn& gain, const MatrixIn& feedback, const MatrixIn& mean = {});

  /// Reads the whole of a stream that holds to_text().
  static RecursiveFilter read(std::istream& stream);

  /// The coefficients to the last bit: a header, the two sizes, then C, D and the mean by rows.
  std::string to_text() const;

  /// Views, which last as long as the filter.
  ConstMatrixMap gain() const { return gain_.map(); }
  ConstMatrixMap feedback() const { return feedback_.map(); }
  ConstVectorMap mean() const { return mean_.vector(); }

  /// The lengths of y and of z.
  Index states() const { return gain_.rows; }
  Index channels() const { return gain_.cols; }

  /// The next output, without noise, which is valid until the next call. The sample is a row or a
  /// column. If it is refused into a `status`, the output is NaN and the stream stays as it was.
  ConstVectorMap step(const MatrixIn& sample, Status* status = nullptr) {
    advance(sample, false, status);
    return {output_.data(), states()};
  }

  /// The same, with noise drawn from a standard random engine.
  template <class Engine, class = typename Engine::result_type>
  ConstVectorMap step(const MatrixIn& sample, Engine& engine, Status* status = nullptr) {
    output_.assign(output_.size(), 0);
    detail::Noise(engine).add_to(output_.data(), states());
    advance(sample, true, status);
    return {output_.data(), states()};
  }

  /// Puts the stream at rest.
  void reset() { state_.assign(state_.size(), 0); }

  /// From time x channels to time x states, without noise. 0 threads means all that are available.
  Matrix run(const MatrixIn& series, int threads = 0) const {
    Matrix out(states(), series.rows);
    run_trials(StackView::of(series), out.data(), false, threads);
    return out.transpose();
  }

  /// The same, with noise.
  template <class Engine, class = typename Engine::result_type>
  Matrix run(const MatrixIn& series, Engine& engine) const {
    Matrix out = Matrix::Zero(states(), series.rows);
    detail::Noise(engine).add_to(out.data(), out.size());
    run_trials(StackView::of(series), out.data(), true, 1);
    return out.transpose();
  }

  /// Runs each time x channels matrix of `trials`. `out` is row-major (trial, time, state), and
  /// holds ξ beforehand if `noisy`.
  void run_trials(const StackView& trials, double* out, bool noisy, int threads) const;

  /// Dʲ C for each age j below `length`, side by side: states x (length channels).
  Matrix impulse_response(Index length) const {
    Matrix out;
    write_impulse_response(length, out);
    return out;
  }

 private:
  struct Shared;

  void advance(const MatrixIn& sample, bool noisy, Status* status);
  void write_impulse_response(Index length, detail::MatrixOut out) const;

  std::shared_ptr<const Shared> shared_;
  detail::Held gain_, feedback_, mean_;
  std::vector<double> state_, output_;
};

/// One question about a process, against which any number of filters can be scored exactly. A
/// filter's code is its last `outputs` values. With a finite horizon.past, whatever the code holds
/// of older inputs counts as noise, so that the bottleneck of the same horizon is always the bound.
/// Copies are cheap.
class GAUSSIB_API RecursiveProblem {
 public:
  /// horizon.lag is at least 1. A filter's states times `outputs` may be up to 256.
  RecursiveProblem(const StateSpace& process, const Horizon& horizon, Index outputs = 1);

  /// process.bottleneck(horizon), which no filter exceeds.
  const Bottleneck& bound() const;

  /// Refused if rounding may amount to 10⁻⁴ bits.
  Score score(const RecursiveFilter& filter) const;

  /// The same filter, with its gain multiplied so that it has this rate.
  RecursiveFilter at_rate(const RecursiveFilter& filter, Rate rate) const;

  /// H of code = H (z[t], ..., z[t-past+1]) + noise, with the noise independent of those inputs.
  /// The past must be finite.
  Matrix stacked_map(const RecursiveFilter& filter) const { return stacked(filter, false); }

  /// The covariance of that noise: ξ, its echoes, and the older inputs.
  Matrix stacked_noise_cov(const RecursiveFilter& filter) const { return stacked(filter, true); }

  /// For the library's own use.
  struct State;
  const State& state() const { return *state_; }

 private:
  Matrix stacked(const RecursiveFilter& filter, bool noise) const {
    Matrix out;
    write_stacked(filter, noise, out);
    return out;
  }
  void write_stacked(const RecursiveFilter& filter, bool noise, detail::MatrixOut out) const;

  std::shared_ptr<const State> state_;
};

/// How learn_recursive searches.
struct RecursiveOptions {
  /// The length of y.
  Index states = 2;

  /// Random starts, besides two from the closed-form bottleneck. Until this many have ended at the
  /// best value, as many again are tried, up to five times in all.
  Index restarts = 8;

  /// Fixes those starts, and so the result, at any number of threads.
  std::uint64_t seed = 0;

  /// The most steps of the last descent.
  Index max_iterations = 10000;

  /// 0 means all that are available.
  int threads = 0;

  /// One more start, such as the filter that was learned at the next lower β.
  const RecursiveFilter* start = nullptr;
};

/// The best filter that was found. Its gain is zero if no filter is worth its rate.
struct LearnedRecursiveFilter {
  RecursiveFilter filter;
  Score score;
  double beta;     ///< The one asked for, or the one at which the rate asked for is best.
  bool converged;  ///< Whether the search ended because it could not improve the filter.
};

/// The filter that minimises rate - β relevance at Beta{β}, or the most relevant one at a Rate.
/// Against a finite past it has a lower rate, and an infinite β, if more would not help.
GAUSSIB_API LearnedRecursiveFilter learn_recursive(const RecursiveProblem& problem, Target target,
                                                   const RecursiveOptions& options = {});

/// A model of a recording to learn against: the least-squares autoregression. The covariances are
/// those of `windows` windows, with a future of 1 at lag 1. Order 0 asks for the one, up to their
/// past, that Akaike's criterion prefers.
GAUSSIB_API StateSpace fit_autoregression(const MatrixIn& cov_x, const MatrixIn& cov_y,
                                          const MatrixIn& cov_xy, Index windows, Index order = 0);

/// The same for a stationary process, by Yule and Walker's equations. Order 0 asks for the lowest
/// that predicts the next sample about as well as a model of 128 states.
GAUSSIB_API StateSpace fit_autoregression(const Stationary& process, Index order = 0);

/// The parts of learn_recursive, for an optimiser or starts of your own.
namespace recursive {

/// The objective in coordinates where every point, a vector of size(), is a stable filter.
class GAUSSIB_API Search {
 public:
  /// Worse than any filter, yet finite, so that a line search backs away from it.
  static constexpr double kWall = 1e4;

  /// At a Beta the objective is rate / β - relevance. At a Rate it is -relevance, with the gain
  /// scaled to that rate. `unit` is a typical size of C, for inputs of unit variance.
  Search(RecursiveProblem problem, Index states, Target target, double unit);

  Index size() const;

  /// The objective, and its gradient. kWall where rounding leaves no meaningful value.
  double evaluate(const MatrixIn& point, detail::MatrixOut gradient) const;

  /// The point of a filter, with its gain scaled to `rate` where that is possible.
  Vector point_of(const RecursiveFilter& filter, double rate) const {
    Vector out;
    write_point(filter, rate, out);
    return out;
  }

  /// The filter at a point. Its states are ordered by the noise that they hold, least first.
  RecursiveFilter filter(const MatrixIn& point) const;

  /// The trade-off at a point: the given β, or the one at which its rate is stationary.
  double beta(const MatrixIn& point) const;

  /// For the library's own use.
  struct State;
  const State& state() const { return *state_; }

 private:
  void write_point(const RecursiveFilter& filter, double rate, detail::MatrixOut out) const;

  std::shared_ptr<const State> state_;
};

GAUSSIB_API void write_screen(const Search& search, const MatrixIn& starts, double least_gain,
                              Index most_steps, int threads, detail::MatrixOut ends,
                              detail::MatrixOut objectives);

/// Moves each column of `points` down by L-BFGS, until five steps gain less than `least_gain`, and
/// returns the objectives there.
inline Vector screen(const Search& search, Matrix& points, double least_gain, Index most_steps,
                     int threads = 0) {
  Vector objectives;
  write_screen(search, points, least_gain, most_steps, threads, points, objectives);
  return objectives;
}

}  // namespace recursive
}  // namespace gaussib
