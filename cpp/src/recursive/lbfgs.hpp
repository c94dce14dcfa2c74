// Limited-memory BFGS (Nocedal, 1980), with a line search that brackets Wolfe's weak conditions.
#pragma once

#include <functional>

#include "runtime/matrix.hpp"

namespace gaussib::recursive {

/// One descent from one start. It can be paused, and it backs away from any value that is too high.
class Lbfgs {
 public:
  /// Returns the value at a point, and writes the gradient.
  using Function = std::function<double(const Vector& point, Vector& gradient)>;

  /// How many steps are remembered.
  static constexpr Index kMemory = 20;

  /// The descent ends when a few steps in a row gain less than `least_gain`, or none is possible.
  Lbfgs(Function function, Vector start, double least_gain);

  const Vector& point() const { return point_; }
  double value() const { return value_; }
  Index steps() const { return count_; }
  bool has_ended() const { return has_ended_; }

  /// Goes on until it ends, or has taken this many steps since its start.
  void run(Index steps);

 private:
  static constexpr Index kPatience = 5;

  Vector direction() const;
  bool step(const Vector& direction);

  Function function_;
  double least_gain_;
  Vector point_;
  Vector gradient_;
  double value_;
  Matrix steps_;    // in a ring, each in units where step · change = 1
  Matrix changes_;  // of the gradient
  Vector earlier_ = Vector::Constant(kPatience, kInfinity);  // values, in a ring
  Index count_ = 0;
  bool has_ended_ = false;
};

}  // namespace gaussib::recursive
