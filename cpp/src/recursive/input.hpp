// What the score of a recursive filter needs to know of its input, worked out once.
#pragma once

#include <utility>

#include "gaussib/processes.hpp"
#include "linalg/squarings.hpp"
#include "state_space/sampling.hpp"

namespace gaussib::recursive {

using linalg::inner_products;
using linalg::Op;
using linalg::outer_products;
using linalg::power;
using linalg::sandwich;
using linalg::Squarings;
using linalg::times;

/// x[t] = A x[t-1] + η and z[t] = H x[t] + ε, in a basis where Cov(x) = I. The window is the last
/// `past` values of z, if that is finite.
class Input {
  using SpanSequence = gaussib::detail::SpanSequence;
  using SpanDoubler = gaussib::detail::SpanDoubler;
  using SharedSpan = gaussib::detail::SharedSpan;
  using SpanReducer = gaussib::detail::SpanReducer;
  using WhiteBasis = gaussib::detail::WhiteBasis;

 public:
  Input(const StateSpace& process, const Horizon& horizon);

  bool has_window() const { return past != kForever; }

  /// The map from (z[t], ..., z[t-past+1]) to E[rows x[t-past] | those].
  Matrix regress_on_window(const Matrix& rows) const;

  Index past;
  Matrix transition;          // A
  Matrix observation;         // H
  Matrix sensor_cov;          // R
  Matrix channel_cov;         // Cov(z)
  Matrix channel_whitener;    // one row for each independent channel
  Squarings backward;         // of Aᵀ
  Matrix backward_cov;        // Cov(x[t-1] | x[t])
  Matrix given_future;        // Λ = Cov(x[t] | future)
  Matrix older_given_window;  // Cov(x[t-past] | window)
  Matrix cross_given_window;  // Cov(x[t-past], x[t] | window)

 private:
  /// What a span's samples leave unknown of the states before it and at its end, as roots.
  struct Ends {
    Matrix first;
    Matrix last;
    Matrix first_weights;  // the first state's estimate, in terms of the span's summaries
  };

  /// The columns that make variables white, from their roots.
  static Matrix whitener_of(const Matrix& roots);

  Ends ends_of(const SpanReducer& reducer, const SharedSpan& span) const;

  Matrix state_whitener_;
  SharedSpan window_;
  Matrix older_weights_;
};

}  // namespace gaussib::recursive
