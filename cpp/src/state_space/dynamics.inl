// From a model's parameters to its transition, noise and stationary covariances, one per lane.

/// Points to the matrices of consecutive problems. Lanes past `end` repeat the last.
template <class T>
struct LaneMatrices {
  const double* each[kLanesOf<T>];

  GAUSSIB_STEP LaneMatrices(const Stack& stack, Index first, Index end) {
    for (Index c = 0; c < kLanesOf<T>; ++c) each[c] = stack.data(min(first + c, end - 1));
  }
};

/// Writes `size` numbers from each of the first `count` lanes, one lane after another.
template <class T>
GAUSSIB_STEP void scatter(const T* values, Index size, Index count, double* out) {
  const double* numbers = reinterpret_cast<const double*>(values);
  for (Index c = 0; c < count; ++c) {
    for (Index i = 0; i < size; ++i) out[c * size + i] = numbers[i * kLanesOf<T> + c];
  }
}

/// The exact step of dx = F x dt + noise of covariance W dt: Taylor series over a fraction of the
/// step, then doublings. Neither subtracts, so the smallest variances keep their digits.
template <class T>
GAUSSIB_STEP void discretise(Propagator<T>& propagator, const double* const* drifts,
                             const double* const* diffusions, T step, Grid<T> diffusion) {
  constexpr int kTerms = 12;
  constexpr double kLargestStep = 0.125;
  const Index n = propagator.n;
  propagator.read(drifts, diffusions);
  const T norm = sqrt(propagator.squared_norm());
  T halvings{};
  for (auto large = norm * step > kLargestStep; any(large); large = norm * step > kLargestStep) {
    step = large ? 0.5 * step : step;
    halvings = large ? halvings + 1 : halvings;
  }
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < n; ++i) {
      propagator.a(i, j) *= step;
      diffusion(i, j) = 0.5 * step * (propagator.q(i, j) + propagator.q(j, i));
    }
  }
  for (Index i = 0; i < n * n; ++i) {
    propagator.d.data[i] = propagator.a.data[i];
    propagator.q.data[i] = diffusion.data[i];
  }
  for (int term = kTerms; term > 1; --term) {
    const double weight = 1.0 / term;
    multiply_square<false>(propagator.a, propagator.d, n, propagator.first);
    multiply_square<false>(propagator.a, propagator.q, n, propagator.second);
    for (Index j = 0; j < n; ++j) {
      for (Index i = 0; i < n; ++i) {
        propagator.d(i, j) = propagator.a(i, j) + weight * propagator.first(i, j);
        propagator.q(i, j) =
            diffusion(i, j) + weight * (propagator.second(i, j) + propagator.second(j, i));
      }
    }
  }
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < n; ++i) propagator.a(i, j) = propagator.d(i, j) + (i == j ? 1.0 : 0.0);
  }
  while (any(halvings > 0)) {
    propagator.redouble(halvings > 0);
    halvings -= 1;
  }
}

/// The work space of write_dynamics, in numbers.
constexpr Index dynamics_work(Index n) { return (Propagator<double>::kMatrices + 1) * n * n; }

/// Writes problems [begin, end). The first variance of one that is not stable is NaN.
/// N is the number of states, or 0 to take it from `job`.
template <class T, Index N>
void write_dynamics(const DynamicsJob& job, Index begin, Index end, double* shared_work) {
  const Index n = N > 0 ? N : job.states;
  const Index size = n * n;
  for (Index first = begin; first < end; first += kLanesOf<T>) {
    const Index count = min(kLanesOf<T>, end - first);
    T own_work[dynamics_work(N) + 1];
    T* work = N > 0 ? own_work : reinterpret_cast<T*>(shared_work);
    Propagator<T> propagator = Propagator<T>::in(work + size, n);
    const LaneMatrices<T> matrices(job.matrix, first, end);
    const LaneMatrices<T> noises(job.noise, first, end);
    if (job.step == nullptr) {
      propagator.read(matrices.each, noises.each);
    } else {
      const T step = gather<T>(LaneMatrices<T>(*job.step, first, end).each, 0);
      discretise(propagator, matrices.each, noises.each, step, Grid<T>{work, n});
    }
    scatter(propagator.a.data, size, count, job.transition + first * size);
    scatter(propagator.q.data, size, count, job.process_cov + first * size);
    const T cancellation = propagator.settle(job.step == nullptr ? work : nullptr);
    for (Index c = 0; c < count; ++c) job.is_skewed[first + c] = lane(cancellation, c) > 1e4;
    scatter(propagator.q.data, size, count, job.state_cov + first * size);
  }
}

inline void write_dynamics_in_lanes(const DynamicsJob& job, Index begin, Index end, double* work) {
  auto* write = write_dynamics<Lanes, 0>;
  if (job.states == 1) write = write_dynamics<Lanes, 1>;
  if (job.states == 2) write = write_dynamics<Lanes, 2>;
  write(job, begin, end, work);
}
