// The modes of a batch of state-space processes.
#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "dense/small.hpp"
#include "state_space/stacked_modes.hpp"
#include "state_space/state_modes.hpp"

namespace gaussib {

struct LaneJob {
  const LinearModel& model;
  const Horizon& horizon;
  Index inputs;
  Index targets;
  const double* weights;  // of a target that is not made of channels, or null
  Index rows;             // of each vector to write: all or none
  ModeArrays out;
  Route* routes;  // left alone for a problem that is declined
};

}  // namespace gaussib

#define GAUSSIB_KERNEL "state_space/markov.inl"
#include "runtime/each_target.hpp"

#define GAUSSIB_KERNEL "state_space/stacked_modes.inl"
#include "runtime/each_target.hpp"

namespace gaussib {

/// Holds every spectrum. Each problem takes the first route that accepts it: SIMD lanes, stacked
/// covariances, or spans. A batch's long filters are found again when they are asked for.
class StateSource final : public WindowSource {
 public:
  StateSource(std::shared_ptr<const LinearModel> model, const Horizon& horizon, int threads)
      : model_(std::move(model)),
        horizon_(horizon),
        windows_(detail::with_finite_windows(horizon, 1, 1)),
        count_(count_of(model_->shape)),
        inputs_(model_->sensor.channels()),
        weights_(readout_of(horizon.target, Matrix::Zero(inputs_, model_->states)).signal),
        targets_(weights_.rows()),
        modes_(detail::most_modes(horizon, model_->states, inputs_, targets_)),
        is_markov_(is_markov()),
        needed_(is_markov_ ? Horizon{1, 1, horizon.lag, horizon.target} : horizon),
        tries_stacked_(tries_stacked()),
        held_rows_(rows_to_hold()) {
    require_memory(
        volume(model_->shape) * static_cast<double>(modes_) * static_cast<double>(held_rows_ + 3),
        "the modes", "use a smaller batch, or let the windows overlap less");
    if (horizon.target.kind == Kind::weights) require_target_in_range();
    values_ = Buffer<>(count_ * modes_ * (held_rows_ + 2));
    arrays_ = {values_.data(), &values_[count_ * modes_], &values_[2 * count_ * modes_]};
    ranks_ = Buffer<Ranks>(count_);
    routes_ = Buffer<Route>(count_);
    solve_all(threads);
  }

  /// The windows, of which an infinite one is cut where every problem has settled.
  const Horizon& windows() const { return windows_; }

  Sizes sizes() const override {
    return {windows_.past * inputs_, windows_.future * targets_, modes_};
  }

  Route route(Index problem) const override { return routes_[problem]; }

  Ranks ranks(Index problem) const override {
    if (!is_plain(problem)) return ranks_[problem];
    constexpr Index kLargest = std::numeric_limits<int>::max();
    return {static_cast<int>(std::min(sizes().x, kLargest)),
            static_cast<int>(std::min(sizes().y, kLargest))};
  }

  Spectrum spectrum(Index problem) const override {
    const ModeArrays own = arrays_.from(problem, held_rows_, modes_);
    return {own.correlations, own.eigenvalues, modes_, {}};
  }

  void vectors(Index problem, View out) const override {
    if (out.cols() == 0 || model_->failed(problem)) {
      out.setConstant(kNaN);
      return;
    }
    if (holds_whole_vectors() || (is_markov_ && is_plain(problem))) {
      out.topRows(held_rows_) = held_vectors(problem).leftCols(out.cols());
      out.bottomRows(out.rows() - held_rows_).setZero();
      return;
    }
    if (only_) {
      only_->vectors(out);
    } else if (const auto modes = is_plain(problem) ? stacked(problem) : std::nullopt) {
      out = modes->vectors.leftCols(out.cols());
    } else {
      detail::StateModes(*model_, problem, horizon_).vectors(out);
    }
  }

  const double* all_vectors() const override {
    return holds_whole_vectors() ? arrays_.vectors : nullptr;
  }

 protected:
  LaggedWindows covariances(Index problem) const override {
    return {model_->moments(problem), windows_};
  }

 private:
  using Kind = Predicted::Kind;

  // Solved without doubling, and so of full rank.
  bool is_plain(Index problem) const { return routes_[problem] != Route::doubling; }

  void require_target_in_range() const {
    for (Index problem = 0; problem < count_; ++problem) {
      try {
        require_in_range(weights_, model_->state_cov[problem].diagonal(), "target");
      } catch (const std::invalid_argument& error) {
        refuse(problem_label(model_->shape, problem), error.what());
      }
    }
  }

  bool is_markov() const {
    const Kind kind = horizon_.target.kind;
    return horizon_.lag > 0 && kind != Kind::channel && kind != Kind::weights &&
           model_->sensor.is_perfect();
  }

  // The variables in the larger window.
  double stacked_size() const {
    return std::max(volume({needed_.past, inputs_}), volume({needed_.future, targets_}));
  }

  // Spans cost about as much as windows of kSizePerState variables for each state, or for each
  // variable that the windows share. For a few states they are quick anyway.
  bool tries_stacked() const {
    constexpr double kSizePerState = 24;
    const auto width = static_cast<double>(std::max(model_->states, modes_));
    const double size = stacked_size();
    return width > 4 && size <= kSizePerState * width &&
           (size < 1000 || 200 * size * size < memory_limit());
  }

  bool stacks_in_lanes() const {
    constexpr double kLargestSize = 48;
    constexpr Index kLongestLag = 256;
    const Kind kind = horizon_.target.kind;
    const Index shortest = kind == Kind::observation || kind == Kind::channel ? 1 : 0;
    return suits_lanes(model_->states, count_) && stacked_size() <= kLargestSize &&
           horizon_.lag >= shortest && horizon_.lag <= kLongestLag &&
           modes_ == std::min({model_->states, sizes().x, sizes().y});
  }

  Index rows_to_hold() const {
    if (is_markov_) return inputs_;
    if (horizon_.past == kForever) return 0;
    const Index rows = horizon_.past * inputs_;
    const double each = static_cast<double>(rows) * static_cast<double>(modes_);
    if (tries_stacked_ && count_ == 1) return rows;
    return each <= 1e5 && each * static_cast<double>(count_) <= 1e7 ? rows : 0;
  }

  bool holds_whole_vectors() const {
    return horizon_.past != kForever && held_rows_ == horizon_.past * inputs_;
  }

  MatrixMap held_vectors(Index problem) const {
    return {arrays_.from(problem, held_rows_, modes_).vectors, held_rows_, modes_};
  }

  void solve_all(int threads) {
    const Index states = model_->states;
    const double cube = std::pow(static_cast<double>(states), 3);
    std::fill_n(routes_.data(), count_, Route::doubling);
    if (is_markov_ && states <= kFewStates) {
      solve_small(suits_lanes(states, count_) ? GAUSSIB_DISPATCH(solve_markov_in_lanes)
                                              : baseline::solve_markov<double, 0>,
                  baseline::markov_work(states), 3 * cube, threads);
    } else if (stacks_in_lanes()) {
      const double size = stacked_size();
      solve_small(GAUSSIB_DISPATCH(solve_stacked_in_lanes),
                  baseline::stacked_work(states, static_cast<Index>(size)),
                  30 + 3 * cube + size * size * size / 20, threads);
    }
    std::vector<Index> others;
    for (Index problem = 0; problem < count_; ++problem) {
      if (model_->triangular_form(problem) != nullptr) routes_[problem] = Route::doubling;
      if (is_plain(problem)) continue;
      if (model_->failed(problem)) {
        write_failure(problem);
      } else {
        others.push_back(problem);
      }
    }
    if (others.empty()) return;
    std::mutex mutex;
    parallel_for(static_cast<Index>(others.size()), chunk_size(3e4 + 100 * cube), threads,
                 [&](Index begin, Index end) {
                   for (Index i = begin; i < end; ++i) {
                     const Index problem = others[static_cast<std::size_t>(i)];
                     if (!solve_by_stacking(problem)) solve_by_doubling(problem, mutex);
                   }
                 });
  }

  void solve_small(void (*kernel)(const LaneJob&, Index, Index, double*), Index work_size,
                   double nanoseconds, int threads) {
    const Kind kind = horizon_.target.kind;
    const double* weights =
        kind == Kind::state || kind == Kind::weights ? weights_.data() : nullptr;
    const LaneJob job{*model_, horizon_,   inputs_, targets_,
                      weights, held_rows_, arrays_, routes_.data()};
    parallel_for(count_, round_up(chunk_size(nanoseconds), simd::kMaxWidth), threads,
                 [&](Index begin, Index end) {
                   Buffer<> work(work_size * simd::kMaxWidth);
                   kernel(job, begin, end, work.data());
                 });
  }

  void write_failure(Index problem) {
    const ModeArrays out = arrays_.from(problem, held_rows_, modes_);
    std::fill_n(out.correlations, modes_, kNaN);
    std::fill_n(out.eigenvalues, modes_, kNaN);
    held_vectors(problem).setConstant(kNaN);
    ranks_[problem] = {0, 0};
  }

  std::optional<detail::StackedModes> stacked(Index problem) const {
    if (!tries_stacked_ || model_->triangular_form(problem) != nullptr) return std::nullopt;
    return detail::StackedModes::of(*model_, problem, needed_, modes_);
  }

  bool solve_by_stacking(Index problem) {
    const auto modes = stacked(problem);
    if (!modes) return false;
    routes_[problem] = Route::stacked;
    const ModeArrays out = arrays_.from(problem, held_rows_, modes_);
    VectorMap(out.correlations, modes_) = modes->squares.cwiseSqrt();
    VectorMap(out.eigenvalues, modes_) = 1 - modes->squares.array();
    if (held_rows_ > 0) held_vectors(problem) = modes->vectors;
    return true;
  }

  void solve_by_doubling(Index problem, std::mutex& mutex) {
    auto modes = detail::StateModes::in_the_limit(*model_, problem, horizon_);
    if (model_->shape.empty()) modes_ = std::min(modes_, modes.count());
    const ModeArrays out = arrays_.from(problem, held_rows_, modes_);
    for (Index i = 0; i < modes_; ++i) {
      out.correlations[i] = modes[i].correlation;
      out.eigenvalues[i] = modes[i].eigenvalue;
    }
    ranks_[problem] = modes.ranks();
    if (holds_whole_vectors()) modes.vectors(held_vectors(problem));
    const std::scoped_lock lock(mutex);
    windows_.past = std::max(windows_.past, modes.windows().past);
    windows_.future = std::max(windows_.future, modes.windows().future);
    if (count_ == 1 && !holds_whole_vectors()) only_ = std::move(modes);
  }

  std::shared_ptr<const LinearModel> model_;
  Horizon horizon_;
  Horizon windows_;
  Index count_;
  Index inputs_;
  Matrix weights_;  // of the target, unless it is made of channels
  Index targets_;
  Index modes_;
  bool is_markov_;
  Horizon needed_;  // the samples that matter
  bool tries_stacked_;
  Index held_rows_;  // of each vector
  Buffer<> values_;
  ModeArrays arrays_{};
  Buffer<Ranks> ranks_;
  Buffer<Route> routes_;
  std::optional<detail::StateModes> only_;  // of a single process, for its long filters
};

}  // namespace gaussib
