// What a Search holds.
#pragma once

#include "recursive/problem.hpp"

namespace gaussib::recursive {

struct Search::State {
  RecursiveProblem problem;
  Index states;
  Target target;
  double unit;
  const Input& input = problem.state().input;
  Matrix basis = unit * input.channel_whitener;

  /// A point, taken apart.
  struct Factored {
    Matrix factor;  // S
    Matrix rows;    // S⁻¹ [U V G]
    Coefficients filter;
  };

  struct Terms {
    double scale;        // of the squared gain
    double rate_weight;  // 1 / β
  };

  Factored factored(const MatrixIn& point) const;
  Terms terms_of(const Covariances& code) const;
  Covariances covariances_of(const Coefficients& filter) const {
    return {input, filter, problem.state().outputs};
  }

  Index size() const { return states * (states + basis.rows()) + states * (states + 1) / 2; }

  /// About how long an evaluation takes.
  double nanoseconds() const {
    const Index order = states * problem.state().outputs + input.transition.rows();
    return 5e3 + 10 * std::pow(static_cast<double>(order), 3);
  }

  /// Calls visit(n, i, j) where entry n of a point is entry (i, j) of [U V G].
  template <class Visit>
  void for_each_entry(const Visit& visit) const {
    Index n = 0;
    for (Index i = 0; i < states; ++i) {
      for (Index j = 0; j < 2 * states + basis.rows(); ++j) {
        if (j <= states + i || j >= 2 * states) visit(n++, i, j);
      }
    }
  }
};

}  // namespace gaussib::recursive
