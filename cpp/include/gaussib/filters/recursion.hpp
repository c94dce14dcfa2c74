// The inner loop of a recursive filter, y[t] = C (z[t] - mean) + D y[t-1] + ξ[t].
#pragma once

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "gaussib/support/errors.hpp"
#include "gaussib/support/matrix.hpp"

namespace gaussib::recursive {

/// A caller's time x channels array.
template <class Scalar>
struct Samples {
  const Scalar* data;
  Index time_stride;
  Index channel_stride;

  double operator()(Index t, Index c) const {
    return static_cast<double>(data[t * time_stride + c * channel_stride]);
  }
};

struct Recursion {
  const Matrix& gain;
  const Matrix& feedback;
  const Vector& mean;

  /// Takes `state` through the samples [begin, end). Sample t's output goes to out + t * stride,
  /// where, if `noisy`, its ξ is found. A sample with NaN gives NaN and puts the filter at rest.
  template <class Scalar>
  void advance(Samples<Scalar> z, Index begin, Index end, double* state, double* out, Index stride,
               bool noisy) const {
    with_fixed_size(gain.rows(), [&](auto size) {
      advance_sized<decltype(size)::value>(z, begin, end, state, out, stride, noisy);
    });
  }

 private:
  static constexpr int kMostFixed = 8;

  template <int Size = 1, class Use>
  static void with_fixed_size(Index size, const Use& use) {
    if constexpr (Size > kMostFixed) {
      use(std::integral_constant<int, 0>());
    } else if (size == Size) {
      use(std::integral_constant<int, Size>());
    } else {
      with_fixed_size<Size + 1>(size, use);
    }
  }

  /// A Size of 0 stands for any. The others keep the state in registers.
  template <int Size, class Scalar>
  void advance_sized(Samples<Scalar> z, Index begin, Index end, double* state, double* out,
                     Index stride, bool noisy) const {
    const Index k = Size > 0 ? Size : gain.rows();
    const Index channels = gain.cols();
    const double* c = gain.data();
    const double* d = feedback.data();
    const double* level = mean.data();
    std::array<double, Size + 1> local_previous{};
    std::array<double, Size + 1> local_next{};
    double* __restrict previous = Size > 0 ? local_previous.data() : state;
    if (Size > 0) std::copy_n(state, k, previous);

    for (Index t = begin; t < end; ++t) {
      double* row = out + t * stride;
      double* __restrict next = Size > 0 ? local_next.data() : row;
      for (Index i = 0; i < k; ++i) next[i] = noisy ? row[i] : 0;
      for (Index j = 0; j < channels; ++j) {
        const double sample = z(t, j) - level[j];
        for (Index i = 0; i < k; ++i) next[i] += c[i + j * k] * sample;
      }
      if (!std::isfinite(next[0])) {
        require_gap(z, t);
        for (Index i = 0; i < k; ++i) previous[i] = 0;
        std::fill_n(row, k, kNaN);
        continue;
      }
      for (Index j = 0; j < k; ++j) {
        for (Index i = 0; i < k; ++i) next[i] += d[i + j * k] * previous[j];
      }
      for (Index i = 0; i < k; ++i) previous[i] = next[i];
      for (Index i = 0; i < Size; ++i) row[i] = next[i];
    }
    for (Index i = 0; i < Size; ++i) state[i] = previous[i];
  }

  template <class Scalar>
  [[gnu::cold, gnu::noinline]] void require_gap(Samples<Scalar> z, Index t) const {
    bool has_nan = false;
    bool has_infinity = false;
    for (Index j = 0; j < gain.cols(); ++j) {
      has_nan = has_nan || std::isnan(z(t, j));
      has_infinity = has_infinity || std::isinf(z(t, j));
    }
    if (has_infinity || !has_nan) {
      refuse("sample ", t, " of the series is infinite, or so large that the output is; mark a ",
             "missing sample with NaN");
    }
  }
};

}  // namespace gaussib::recursive
