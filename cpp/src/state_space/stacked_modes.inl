// The route of stacked_modes.hpp for small problems, one per lane, where Y does not precede X.

/// Channels H x + noise, and a window of them, newest first.
struct LaneWindow {
  Index channels;
  Index size;
  Grid<Lanes> weights;  // Hᵀ
  Grid<Lanes> cov;      // the upper triangle; at first, the noise's in its corner
  Grid<Lanes> states;   // the covariance with the state at the newest sample, s x size
  Lanes* variances;

  /// Takes its room from `work`, which it advances.
  GAUSSIB_STEP LaneWindow(Index s, Index width, Index length, Lanes*& work)
      : channels(width),
        size(width * length),
        weights{work, s},
        cov{weights.data + s * channels, size},
        states{cov.data + size * size, s},
        variances(states.data + s * size) {
    work = variances + size;
  }

  /// Reads the channels from `first` on, with or without their sensor noise.
  GAUSSIB_STEP void read(const LaneMatrices<Lanes>& observations,
                         const LaneMatrices<Lanes>& sensor_covs, Index all, Index first,
                         bool is_noisy) const {
    for (Index j = 0; j < channels; ++j) {
      for (Index i = 0; i < weights.stride; ++i) {
        weights(i, j) = gather(observations.each, first + j + i * all);
      }
      for (Index i = 0; i <= j; ++i) {
        cov(i, j) = is_noisy ? gather(sensor_covs.each, first + i + (first + j) * all) : Lanes{};
      }
    }
  }

  /// Leaves the whitening triangle in `cov`, and returns a bound on the growth of rounding.
  GAUSSIB_STEP Lanes whiten(Grid<Lanes> transition, Grid<Lanes> state_cov) const {
    const Index s = weights.stride;
    for (Index j = 0; j < size; ++j) {
      const Grid<Lanes> map = j < channels ? state_cov : transition;
      const Lanes* from = j < channels ? &weights(0, j) : &states(0, j - channels);
      for (Index i = 0; i < s; ++i) states(i, j) = inner(&map(i, 0), s, from, 1, 0, s);
      for (Index i = 0; i < min(j + 1, channels); ++i) {
        const Lanes noise = j < channels ? cov(i, j) : Lanes{};
        cov(i, j) = noise + inner(&weights(0, i), 1, &states(0, j), 1, 0, s);
      }
      for (Index i = channels; i <= j; ++i) cov(i, j) = cov(i - channels, j - channels);
      variances[j] = cov(j, j);
    }
    invert_cholesky(cov, size);
    Lanes growth{};
    for (Index j = 0; j < channels; ++j) {
      Lanes terms{};
      for (Index i = 0; i < s; ++i) terms += weights(i, j) * state_cov(i, i) * weights(i, j);
      for (Index i = j; i < size; i += channels) {
        growth += max(terms, variances[j]) * inner(&cov(i, 0), size, &cov(i, 0), size, i, size);
      }
    }
    return growth;
  }
};

/// The work space of solve_stacked_in_lanes, in Lanes, if neither window exceeds n variables.
constexpr Index stacked_work(Index s, Index n) {
  return 2 * s * s + 2 * n * (n + 1) + 7 * s * n + 3 * s + small_singular_work(s);
}

/// ahead = the weights of Y on the present state, m x s. `row`: 2s.
GAUSSIB_STEP void look_ahead(const LaneWindow& y, Grid<Lanes> transition, Index lag,
                             Grid<Lanes> ahead, Lanes* row) {
  const Index s = transition.stride;
  for (Index channel = 0; channel < y.channels; ++channel) {
    for (Index i = 0; i < s; ++i) row[i] = y.weights(i, channel);
    for (Index place = y.size + (lag - 1) * y.channels + channel; place >= 0; place -= y.channels) {
      for (Index i = 0; i < s && place < y.size; ++i) ahead(place, i) = row[i];
      for (Index i = 0; i < s; ++i) row[s + i] = inner(row, 1, &transition(0, i), 1, 0, s);
      for (Index i = 0; i < s; ++i) row[i] = row[s + i];
    }
  }
}

/// Solves problems [begin, end), but declines those that would lose digits.
inline void solve_stacked_in_lanes(const LaneJob& job, Index begin, Index end, double* space) {
  const Index s = job.model.states;
  const Index d = job.inputs;
  Lanes* work = reinterpret_cast<Lanes*>(space);
  const LaneWindow x(s, d, job.horizon.past, work);
  const LaneWindow y(s, job.targets, job.horizon.future, work);
  const Index n = x.size;
  const Index m = y.size;
  const Index rank = min(m, s);
  const Index k = min(n, rank);
  const Grid<Lanes> transition{work, s};
  const Grid<Lanes> state_cov{transition.data + s * s, s};
  const Grid<Lanes> ahead{state_cov.data + s * s, m};
  const Grid<Lanes> cross{ahead.data + m * s, n};
  const Grid<Lanes> vectors{cross.data + n * rank, n};
  Lanes* squares = vectors.data + n * k;
  const Predicted::Kind kind = job.horizon.target.kind;

  for (Index first = begin; first < end; first += kWidth) {
    const LaneMatrices<Lanes> transitions(job.model.transition, first, end);
    const LaneMatrices<Lanes> state_covs(job.model.state_cov, first, end);
    const LaneMatrices<Lanes> observations(job.model.sensor.observation, first, end);
    const LaneMatrices<Lanes> sensor_covs(job.model.sensor.cov, first, end);
    for (Index i = 0; i < s * s; ++i) {
      transition.data[i] = gather(transitions.each, i);
      state_cov.data[i] = gather(state_covs.each, i);
    }
    x.read(observations, sensor_covs, d, 0, true);
    if (job.weights == nullptr) {
      y.read(observations, sensor_covs, d,
             kind == Predicted::Kind::channel ? job.horizon.target.index : 0,
             kind != Predicted::Kind::signal);
    } else {
      for (Index j = 0; j < y.channels; ++j) {
        for (Index i = 0; i < s; ++i) y.weights(i, j) = splat(job.weights[j + i * y.channels]);
        for (Index i = 0; i <= j; ++i) y.cov(i, j) = Lanes{};
      }
    }
    Lanes growth = x.whiten(transition, state_cov) + y.whiten(transition, state_cov);
    for (Index i = 0; i < s; ++i) {
      growth = state_cov(i, i) > 1e-100 && state_cov(i, i) < 1e100 ? growth : splat(kInfinity);
    }

    look_ahead(y, transition, job.horizon.lag, ahead, squares);
    multiply_upper<true>(y.cov, m, ahead.data, 1, m, s);
    for (Index j = 0; m > s && j < s; ++j) {
      const Lanes tau = make_reflector(&ahead(j, j), m - j);
      if (j + 1 < s) reflect(&ahead(j, j), tau, m - j, ahead.from(j, j + 1), s - j - 1);
    }
    for (Index j = 0; j < rank; ++j) {
      for (Index i = 0; i < n; ++i) {
        cross(i, j) = inner(&x.states(0, i), 1, &ahead(j, 0), m, m > s ? j : 0, s);
      }
    }
    multiply_upper<true>(x.cov, n, cross.data, 1, n, rank);
    growth += 0 * inner(cross.data, 1, cross.data, 1, 0, n * rank);
    small_left_singular(cross, n, rank, squares, vectors, squares + k);
    multiply_upper<false>(x.cov, n, vectors.data, 1, n, k);

    const Lanes largest = largest_of(squares, k);
    const Lanes solved = growth < detail::kLargestGrowth * (1 - largest) ? splat(1) : Lanes{};
    const Index count = min(kWidth, end - first);
    for (Index c = 0; c < count; ++c) {
      if (solved[c] > 0) job.routes[first + c] = Route::lanes;
    }
    write_lane_modes(squares, largest, vectors, x.variances, k, job.rows, count,
                     job.out.from(first, job.rows, k));
  }
}
