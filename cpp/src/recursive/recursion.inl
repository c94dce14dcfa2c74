// Each of these filters the samples from t on, and returns `end` or the first that is not finite.

/// K states stay in registers.
template <int K, class Scalar>
Index recur_in_registers(const recursive::Pass<Scalar> pass, Index t, Index end) {
  double y[K];
  double d[K * K];
  GAUSSIB_UNROLL
  for (Index i = 0; i < K; ++i) y[i] = pass.state[i];
  std::memcpy(d, pass.feedback_rows, sizeof d);
  for (; t < end; ++t) {
    double* row = pass.out + t * pass.out_stride;
    double next[K];
    const double first = pass.sample(t, 0) - pass.mean[0];
    GAUSSIB_UNROLL
    for (Index i = 0; i < K; ++i) next[i] = pass.gain[i] * first + (pass.noisy ? row[i] : 0);
    for (Index j = 1; j < pass.channels; ++j) {
      const double z = pass.sample(t, j) - pass.mean[j];
      GAUSSIB_UNROLL
      for (Index i = 0; i < K; ++i) next[i] += pass.gain[i + j * K] * z;
    }
    if (!(abs(next[0]) < kInfinity)) break;
    GAUSSIB_UNROLL
    for (Index j = 0; j < K; ++j) {
      GAUSSIB_UNROLL
      for (Index i = 0; i < K; ++i) next[i] += d[j + i * K] * y[j];
    }
    GAUSSIB_UNROLL
    for (Index i = 0; i < K; ++i) row[i] = y[i] = next[i];
  }
  GAUSSIB_UNROLL
  for (Index i = 0; i < K; ++i) pass.state[i] = y[i];
  return t;
}

template <class Scalar>
Index recur_in_memory(const recursive::Pass<Scalar> pass, Index t, Index end) {
  const Index k = pass.states;
  const std::size_t bytes = static_cast<std::size_t>(k) * sizeof(double);
  for (; t < end; ++t) {
    double* row = pass.out + t * pass.out_stride;
    if (!pass.noisy) std::memset(row, 0, bytes);
    for (Index j = 0; j < pass.channels; ++j) {
      add_scaled(pass.sample(t, j) - pass.mean[j], pass.gain + j * k, row, k);
    }
    if (!(abs(row[0]) < kInfinity)) break;
    for (Index i = 0; i < k; ++i) row[i] += dot(pass.feedback_rows + i * k, pass.state, k);
    std::memcpy(pass.state, row, bytes);
  }
  return t;
}

template <class Scalar, int K = 1>
Index recur(const recursive::Pass<Scalar>& pass, Index t, Index end) {
  if constexpr (K > 8) {
    return recur_in_memory(pass, t, end);
  } else {
    return pass.states == K ? recur_in_registers<K>(pass, t, end)
                            : recur<Scalar, K + 1>(pass, t, end);
  }
}
