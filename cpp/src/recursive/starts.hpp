// Filters from which a search starts. Only their shape matters: the search sets their gain.
#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "recursive/problem.hpp"

namespace gaussib::recursive {

class Starts {
 public:
  Starts(const RecursiveProblem::State& problem, Index states, std::uint64_t seed);

  /// Two recursions for the bound's modes. One weighs them by its encoder's `alphas`, and trusts
  /// each as far as its noise allows. The other keeps them all, as a Kalman filter would, since a
  /// mode that is not worth sending may still help to update another.
  std::vector<RecursiveFilter> closed_form(const Vector& alphas);

  /// In turn, poles near those of the modes, and slow ones of any frequency.
  RecursiveFilter random();

 private:
  Matrix normals(Index rows, Index cols);
  Matrix random_gain();
  Matrix random_feedback();

  Index states_;
  std::mt19937_64 engine_;
  Vector channel_weights_;  // 1 / deviation
  Matrix newest_;           // The modes are v[t] = newest z[t] + older terms,
  Matrix shift_;            // whose regression on v[t-1] is this.
  double pole_;
  Index drawn_ = 0;
};

}  // namespace gaussib::recursive
