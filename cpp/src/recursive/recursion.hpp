// The inner loop of a recursive filter, y[t] = C (z[t] - mean) + D y[t-1] + ξ[t].
#pragma once

#include <cmath>

#include "runtime/lanes.hpp"

namespace gaussib::recursive {

/// A stretch of a caller's series, and where its outputs go.
template <class Scalar>
struct Pass {
  const double* gain;           // C
  const double* feedback_rows;  // Dᵀ
  const double* mean;
  Index states;
  Index channels;

  const Scalar* samples;
  Index time_stride;
  Index channel_stride;

  double* state;  // y[t-1], which is kept up to date
  double* out;    // y[t] goes to out + t * out_stride
  Index out_stride;
  bool noisy;  // whether ξ[t] is found there

  double sample(Index t, Index channel) const {
    return static_cast<double>(samples[t * time_stride + channel * channel_stride]);
  }

  /// Sample t gave no finite output. If it holds NaN it is a gap, after which the filter restarts.
  void skip_gap(Index t) const {
    bool has_nan = false;
    bool has_infinity = false;
    for (Index j = 0; j < channels; ++j) {
      has_nan = has_nan || std::isnan(sample(t, j));
      has_infinity = has_infinity || std::isinf(sample(t, j));
    }
    if (has_infinity || !has_nan) {
      refuse("sample ", t, " of the series is infinite, or so large that the output is; mark a ",
             "missing sample with NaN");
    }
    VectorMap(out + t * out_stride, states).setConstant(kNaN);
    VectorMap(state, states).setZero();
  }
};

}  // namespace gaussib::recursive

#define GAUSSIB_KERNEL "recursive/recursion.inl"
#include "runtime/each_target.hpp"

namespace gaussib::recursive {

/// Takes the state through the samples [begin, end).
template <class Scalar>
void advance(const Pass<Scalar>& pass, Index begin, Index end) {
  const auto until_gap = GAUSSIB_DISPATCH(recur<Scalar>);
  for (Index t = until_gap(pass, begin, end); t < end; t = until_gap(pass, t + 1, end)) {
    pass.skip_gap(t);
  }
}

}  // namespace gaussib::recursive
