// The mean of a matrix and its transpose, with a check that they agree.

template <class T>
GAUSSIB_STEP T load_spaced(const double* from, Index step) {
  if constexpr (kLanesOf<T> > 1) {
    if (step == 1) return load(from);
  }
  const double* places[kLanesOf<T>];
  GAUSSIB_UNROLL
  for (Index c = 0; c < kLanesOf<T>; ++c) places[c] = from + c * step;
  return gather<T>(places, 0);
}

/// T is Lanes, or double for a matrix smaller than that. The last step overlaps the one before.
template <class T>
bool symmetrise_strip(const linalg::Symmetrising job, Index begin, Index end) {
  T failures{};
  for (Index top = begin; top < job.size; top += kLanesOf<T>) {
    const Index i = min(top, job.size - kLanesOf<T>);
    const T allowed = job.tolerance * load_spaced<T>(job.deviations + i, 1);
    for (Index j = begin; j < min(end, i + kLanesOf<T>); ++j) {
      const T below = load_spaced<T>(job.from + i * job.down + j * job.across, job.down);
      const T above = load_spaced<T>(job.from + j * job.down + i * job.across, job.across);
      const T mean = 0.5 * below + 0.5 * above;
      std::memcpy(job.to + i + j * job.stride, &mean, sizeof mean);
      failures = abs(above - below) <= allowed * job.deviations[j] ? failures : splat<T>(1);
    }
  }
  return !any(failures > 0);
}

/// Writes columns [begin, end) from about the diagonal down. False if the check fails.
inline bool symmetrise_columns(const linalg::Symmetrising& job, Index begin, Index end) {
  return job.size < kWidth ? symmetrise_strip<double>(job, begin, end)
                           : symmetrise_strip<Lanes>(job, begin, end);
}
