// Rough descents from many starts, which tell the basin of the best filter from the others.
//
// A small filter is scored in a few microseconds, less than a step of an optimiser in Python takes.
// So the starts are screened here, and only the best is handed over to be followed to the end.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "recursive/recursive_search.hpp"

namespace gaussib::recursive {

/// Limited-memory BFGS from one start, until a few steps in a row gain less than `least_gain`.
class RoughDescent {
 public:
  static constexpr Index kMemory = 20;

  RoughDescent(const Search& search, Vector point, double least_gain)
      : search_(&search),
        least_gain_(least_gain),
        point_(std::move(point)),
        gradient_(point_.size()),
        steps_(point_.size(), kMemory),
        changes_(point_.size(), kMemory),
        objective_(search.evaluate(point_, gradient_)) {}

  const Vector& point() const { return point_; }
  double objective() const { return objective_; }
  bool has_ended() const { return has_ended_; }

  /// Goes on until it ends, or has taken this many steps since its start.
  void run(Index steps) {
    while (!has_ended_ && count_ < steps) {
      earlier_[count_ % kPatience] = objective_;
      has_ended_ = !step(direction()) || earlier_[count_ % kPatience] - objective_ < least_gain_;
    }
  }

 private:
  static constexpr Index kPatience = 5;

  /// The two-loop recursion. Each step is stored in units where step · change = 1.
  Vector direction() const {
    if (count_ == 0) return -0.3 * gradient_.normalized();
    const Index oldest = std::max<Index>(count_ - kMemory, 0);
    Eigen::Matrix<double, kMemory, 1> weights;
    Vector result = -gradient_;
    for (Index i = count_ - 1; i >= oldest; --i) {
      weights[i % kMemory] = steps_.col(i % kMemory).dot(result);
      result -= weights[i % kMemory] * changes_.col(i % kMemory);
    }
    result /= changes_.col((count_ - 1) % kMemory).squaredNorm();
    for (Index i = oldest; i < count_; ++i) {
      const double excess = weights[i % kMemory] - changes_.col(i % kMemory).dot(result);
      result += excess * steps_.col(i % kMemory);
    }
    return result;
  }

  /// Brackets a length that meets Wolfe's conditions. False if there is none.
  bool step(const Vector& direction) {
    constexpr int kMostTries = 20;
    const double slope = gradient_.dot(direction);
    Vector gradient(point_.size());
    double low = 0;
    double high = kInfinity;
    double length = 1;
    for (int tries = 0; slope < 0 && tries < kMostTries; ++tries) {
      const double objective = search_->evaluate(point_ + length * direction, gradient);
      const double curvature = gradient.dot(direction) - slope;
      if (!(objective < objective_ + 1e-4 * length * slope)) {
        high = length;
      } else if (curvature < -0.1 * slope) {
        low = length;
      } else {
        const double unit = 1 / std::sqrt(length * curvature);
        steps_.col(count_ % kMemory) = unit * length * direction;
        changes_.col(count_++ % kMemory) = unit * (gradient - gradient_);
        point_ += length * direction;
        gradient_ = gradient;
        objective_ = objective;
        return true;
      }
      length = high < kInfinity ? low + 0.3 * (high - low) : 4 * length;
    }
    return false;
  }

  const Search* search_;
  double least_gain_;
  Vector point_;
  Vector gradient_;
  Matrix steps_;
  Matrix changes_;  // of the gradient
  Index count_ = 0;
  double objective_;
  Vector earlier_ = Vector::Constant(kPatience, kInfinity);  // objectives, in a ring
  bool has_ended_ = false;
};

/// Overwrites each column of `points` with the end of a rough descent, and returns the objectives.
inline Vector screen(const Search& search, View points, double least_gain, Index most_steps,
                     int threads = 0) {
  require_memory(2 * volume({RoughDescent::kMemory, points.rows(), points.cols()}), "the search",
                 "use fewer restarts or states");
  std::vector<RoughDescent> descents;
  descents.reserve(static_cast<std::size_t>(points.cols()));
  for (const auto& start : points.colwise()) descents.emplace_back(search, start, least_gain);
  const auto is_running = [](const RoughDescent& descent) { return !descent.has_ended(); };
  // Rounds of about a tenth of a second, so that an interrupt does not wait for a whole descent.
  const Index round = 1 + static_cast<Index>(1e8 / search.nanoseconds());
  Vector objectives(points.cols());
  Index steps = 0;
  do {
    steps = std::min(steps + round, most_steps);
    parallel_for(points.cols(), 1, threads, [&](Index start, Index /*end*/) {
      RoughDescent& descent = descents[static_cast<std::size_t>(start)];
      descent.run(steps);
      points.col(start) = descent.point();
      objectives[start] = descent.objective();
    });
  } while (steps < most_steps && std::any_of(descents.begin(), descents.end(), is_running));
  return objectives;
}

}  // namespace gaussib::recursive
