// The modes of a batch of state-space processes.
#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <utility>

#include "gaussib/processes/state_modes.hpp"
#include "gaussib/sources/small.hpp"

namespace gaussib {

struct MarkovJob {
  const LinearModel& model;
  Index lag;
  ModeArrays out;
  bool* solved;
};

}  // namespace gaussib

#define GAUSSIB_KERNEL "gaussib/processes/markov.inl"
#include "gaussib/simd/each_target.hpp"

namespace gaussib {

/// Holds every spectrum. Long filters are not held, but found again when they are asked for.
class StateSource final : public WindowSource {
 public:
  StateSource(std::shared_ptr<const LinearModel> model, const Horizon& horizon, int threads)
      : model_(std::move(model)),
        horizon_(horizon),
        windows_(detail::with_finite_windows(horizon, 1, 1)),
        count_(count_of(model_->shape)),
        inputs_(model_->sensor.channels()),
        targets_(horizon.target.readout(Matrix::Zero(inputs_, model_->states)).channels()),
        modes_(detail::most_modes(horizon, model_->states, inputs_, targets_)),
        is_markov_(is_markov()),
        held_rows_(rows_to_hold()) {
    require_memory(
        volume(model_->shape) * static_cast<double>(modes_) * static_cast<double>(held_rows_ + 3),
        "the modes", "use a smaller batch, or let the windows overlap less");
    if (horizon.target.kind == Predicted::Kind::weights) {
      model_->require_in_range([&](Index) -> const Matrix& { return horizon.target.matrix; },
                               "target");
    }
    values_ = Buffer<>(count_ * modes_ * (held_rows_ + 2));
    arrays_ = {values_.data(), &values_[count_ * modes_], &values_[2 * count_ * modes_]};
    ranks_ = Buffer<Ranks>(count_);
    is_plain_ = Buffer<bool>(count_);
    solve_all(threads);
  }

  /// The windows, of which an infinite one is cut where every problem has settled.
  const Horizon& windows() const { return windows_; }

  Sizes sizes() const override {
    return {windows_.past * inputs_, windows_.future * targets_, modes_};
  }

  Ranks ranks(Index problem) const override {
    if (!is_plain_[problem]) return ranks_[problem];
    constexpr Index kLargest = std::numeric_limits<int>::max();
    return {static_cast<int>(std::min(sizes().x, kLargest)),
            static_cast<int>(std::min(sizes().y, kLargest))};
  }

  Spectrum spectrum(Index problem) const override {
    const ModeArrays own = arrays_.from(problem, held_rows_, modes_);
    return {own.correlations, own.eigenvalues, modes_, {}};
  }

  void vectors(Index problem, View out) const override {
    if (out.cols() == 0) return;
    if (!is_plain_[problem] && !holds_whole_vectors()) {
      const lapack::SerialBlas serial(model_->states < kWorthThreads);
      detail::StateModes(*model_, problem, horizon_).vectors(out);
      return;
    }
    out.topRows(held_rows_) = held_vectors(problem).leftCols(out.cols());
    out.bottomRows(out.rows() - held_rows_).setZero();
  }

  const double* all_vectors() const override {
    return holds_whole_vectors() ? arrays_.vectors : nullptr;
  }

 protected:
  LaggedWindows covariances(Index problem) const override {
    return {model_->moments(problem), windows_};
  }

 private:
  static constexpr Index kWorthThreads = 400;

  bool is_markov() const {
    constexpr Index kMostStates = 24;
    using Kind = Predicted::Kind;
    const Kind kind = horizon_.target.kind;
    return horizon_.lag > 0 && kind != Kind::channel && kind != Kind::weights &&
           model_->states <= kMostStates && model_->sensor.is_perfect();
  }

  Index rows_to_hold() const {
    if (is_markov_) return inputs_;
    if (horizon_.past == kForever) return 0;
    const Index rows = horizon_.past * inputs_;
    const double each = static_cast<double>(rows) * static_cast<double>(modes_);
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
    std::fill_n(is_plain_.data(), count_, false);
    if (is_markov_) {
      const bool in_lanes = suits_lanes(states, count_);
      const auto solve =
          in_lanes ? GAUSSIB_DISPATCH(solve_markov_in_lanes) : baseline::solve_markov<double, 0>;
      const MarkovJob job{*model_, horizon_.lag, arrays_, is_plain_.data()};
      const lapack::SerialBlas serial(!in_lanes);
      parallel_for(count_, round_up(chunk_size(3 * cube), simd::kMaxWidth),
                   in_lanes ? threads : serial.callers(threads), [&](Index begin, Index end) {
                     Buffer<> work(baseline::markov_work(states) * simd::kMaxWidth);
                     solve(job, begin, end, work.data());
                   });
    }
    std::vector<Index> others;
    for (Index problem = 0; problem < count_; ++problem) {
      if (!is_plain_[problem]) others.push_back(problem);
    }
    if (others.empty()) return;
    const lapack::SerialBlas serial(others.size() > 1 || threads == 1 ||
                                    std::max(states, modes_) < kWorthThreads);
    std::mutex mutex;
    parallel_for(static_cast<Index>(others.size()), chunk_size(3e4 + 100 * cube),
                 serial.callers(threads), [&](Index begin, Index end) {
                   for (Index i = begin; i < end; ++i) {
                     solve_by_stretches(others[static_cast<std::size_t>(i)], mutex);
                   }
                 });
  }

  void solve_by_stretches(Index problem, std::mutex& mutex) {
    const auto modes = detail::StateModes::in_the_limit(*model_, problem, horizon_);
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
  }

  std::shared_ptr<const LinearModel> model_;
  Horizon horizon_;
  Horizon windows_;
  Index count_;
  Index inputs_;
  Index targets_;
  Index modes_;
  bool is_markov_;
  Index held_rows_;  // of each vector
  Buffer<> values_;
  ModeArrays arrays_{};
  Buffer<Ranks> ranks_;
  Buffer<bool> is_plain_;  // solved as a fully observed process of full rank
};

}  // namespace gaussib
