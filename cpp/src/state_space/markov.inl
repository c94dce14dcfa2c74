// The modes of a fully observed process, on doubles or one per lane. Only the newest sample of the
// past and the first of the future matter, and with P = L Lᵀ and Q = Lq Lqᵀ the rows of
// L⁻¹ [A L, Lq] are orthonormal: the first block holds the correlations and the second the √λ.

/// Sets (a, q) to the transition and noise over `lag` steps of `propagator`, which is overwritten.
template <class T>
GAUSSIB_STEP void repeat_steps(Propagator<T>& propagator, Index lag, Grid<T> a, Grid<T> q) {
  const Index size = propagator.n * propagator.n;
  for (bool started = false;; propagator.redouble(T{} == T{})) {
    if (lag % 2 == 1) {
      if (started) {
        propagator.carry(q);
        multiply_square<false>(propagator.a, a, propagator.n, propagator.first);
      }
      for (Index i = 0; i < size; ++i) {
        a.data[i] = started ? propagator.first.data[i] : propagator.a.data[i];
        q.data[i] =
            started ? propagator.second.data[i] + propagator.q.data[i] : propagator.q.data[i];
      }
      started = true;
    }
    lag /= 2;
    if (lag == 0) return;
  }
}

/// The work space of solve_markov, in numbers.
constexpr Index markov_work(Index n) { return (Propagator<double>::kMatrices + 3) * n * n + 4 * n; }

/// Solves problems [begin, end), but declines those that are nearly singular.
/// N is the number of states, or 0 to take it from `job`.
template <class T, Index N>
void solve_markov(const LaneJob& job, Index begin, Index end, double* shared_work) {
  const Index n = N > 0 ? N : job.model.states;
  for (Index first = begin; first < end; first += kLanesOf<T>) {
    T own_work[markov_work(N) + 1] = {};
    T* work = N > 0 ? own_work : reinterpret_cast<T*>(shared_work);
    const Grid<T> a{work, n};
    const Grid<T> noise_root{work + n * n, n};
    const Grid<T> root{work + 2 * n * n, n};
    T* variances = work + 3 * n * n;
    T* cosines = variances + n;
    T* sines = cosines + n;
    T* tau = sines + n;
    Propagator<T> propagator = Propagator<T>::in(tau + n, n);
    propagator.read(LaneMatrices<T>(job.model.transition, first, end).each,
                    LaneMatrices<T>(job.model.process_cov, first, end).each);
    repeat_steps(propagator, job.horizon.lag, a, noise_root);
    const LaneMatrices<T> state_covs(job.model.state_cov, first, end);
    for (Index j = 0; j < n; ++j) {
      for (Index i = j; i < n; ++i) root(i, j) = gather<T>(state_covs.each, i + j * n);
      variances[j] = root(j, j);
    }
    const T state_share = factor_lower(root, n);
    const T noise_share = factor_lower(noise_root, n);
    const T solved = state_share > kClearShare && noise_share > kClearShare ? splat<T>(1) : T{};

    const Grid<T> g{tau + n, 2 * n};
    const Grid<T> vectors = a;
    for (Index j = 0; j < n; ++j) {
      const T reciprocal = 1 / root(j, j);
      for (Index i = 0; i < n; ++i) {
        g(i, j) = inner(&a(j, 0), n, &root(0, i), 1, i, n);
        g(n + i, j) = i <= j ? noise_root(j, i) : T{};
      }
      for (Index i = 0; i < 2 * n; ++i) {
        g(i, j) = (g(i, j) - inner(&g(i, 0), 2 * n, &root(j, 0), n, 0, j)) * reciprocal;
      }
    }
    cosine_sine(g, n, 2 * n, n, cosines, sines, vectors, tau);
    for (Index j = 0; j < n; ++j) {
      T* v = &vectors(0, j);
      for (Index i = n; i-- > 0;)
        v[i] = (v[i] - inner(&root(0, i), 1, v, 1, i + 1, n)) / root(i, i);
      orient(v, variances, n);
      cosines[j] = sqrt(cosines[j]);
    }

    const Index count = min(kLanesOf<T>, end - first);
    scatter(cosines, n, count, job.out.correlations + first * n);
    scatter(sines, n, count, job.out.eigenvalues + first * n);
    scatter(vectors.data, n * n, count, job.out.vectors + first * n * n);
    for (Index c = 0; c < count; ++c) {
      if (lane(solved, c) > 0) job.routes[first + c] = Route::markov;
    }
  }
}

inline void solve_markov_in_lanes(const LaneJob& job, Index begin, Index end, double* work) {
  auto* solve = solve_markov<Lanes, 0>;
  if (job.model.states == 1) solve = solve_markov<Lanes, 1>;
  if (job.model.states == 2) solve = solve_markov<Lanes, 2>;
  solve(job, begin, end, work);
}
