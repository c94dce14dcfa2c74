// The question that is put to a process: how much of its past, and what to predict.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "gaussib/matrix.hpp"

namespace gaussib {

/// The length of an infinite window.
inline constexpr Index kForever = std::numeric_limits<Index>::max();

/// What the future window holds, for a process whose hidden x is observed as z = C x + ε.
struct GAUSSIB_API Predicted {
  /// One for the default, and one for each function below.
  enum class Kind : std::uint8_t { observation, signal, state, channel, weights };

  /// z itself, with its sensor noise.
  Predicted() = default;

  /// C x, without sensor noise.
  static Predicted signal() { return {Kind::signal, 0, {}}; }

  /// x.
  static Predicted state() { return {Kind::state, 0, {}}; }

  /// One channel of z, with its sensor noise.
  static Predicted channel(Index index) { return {Kind::channel, index, {}}; }

  /// matrix x, for any rows of weights on the hidden variables.
  static Predicted weights(const MatrixIn& matrix) { return {Kind::weights, 0, matrix}; }

  /// Any of those, spelled out.
  Predicted(Kind which, Index channel, const MatrixIn& weights);

  Kind kind = Kind::observation;
  Index index = 0;  ///< The channel.
  Index rows = 0;   ///< The shape of the weights.
  Index cols = 0;
  std::vector<double> entries;  ///< The weights, column by column.
};

/// X is (z[t], ..., z[t - past + 1]), and Y is the target from t + lag to t + lag + future - 1.
/// Within each, index = step * channels + channel.
struct GAUSSIB_API Horizon {
  Index past = 1;    ///< At least 1. A StateSpace also takes kForever.
  Index future = 1;  ///< The same.
  Index lag = 1;     ///< Below 1, Y starts within the past or before it.
  Predicted target{};

  /// Refuses lengths that mean nothing. Every call that takes a horizon does this.
  void validate() const;
};

}  // namespace gaussib
