// Householder reduction to tridiagonal form, for a matrix that fits in cache. Each column's update
// is applied in the same pass that makes the next column's product.

/// Turns x into (image, the tail of v), copies the whole of v, and returns tau.
inline double extract_reflector(double* x, Index size, double* v) {
  const Reflector<double> h = reflector_of(x[0], dot(x + 1, x + 1, size - 1));
  x[0] = h.image;
  v[0] = 1;
  for (Index i = 1; i < size; ++i) v[i] = x[i] *= h.scale;
  return h.tau;
}

/// Turns y = A v into the w for which H A H = A - v wᵀ - w vᵀ.
inline void finish_two_sided(const double* v, double tau, double* y, Index size) {
  const double along = 0.5 * tau * dot(y, v, size);
  for (Index i = 0; i < size; ++i) y[i] = tau * (y[i] - along * v[i]);
}

/// One pass over the columns [begin, end) after `done`: a -= v wᵀ + w vᵀ, then y = their part of a
/// u. The blocks on the diagonal are whole, so every column starts on a SIMD boundary.
inline void update_and_multiply(const linalg::FusedState& state, Index done, Index begin, Index end,
                                double* y) {
  constexpr Index kColumns = kWidth == 2 ? 2 : 4;
  const Grid<double> a{state.matrix, state.padded};
  const Index size = state.padded;
  const double* v = state.v;
  const double* w = state.w;
  const double* u = state.u;

  for (Index i = done / kWidth * kWidth; i < size; i += kWidth) store(y + i, Lanes{});
  for (Index j = max(begin, (done + 1) / kColumns * kColumns); j < end; j += kColumns) {
    const Index top = j / kWidth * kWidth;
    Lanes v_j[kColumns];
    Lanes w_j[kColumns];
    Lanes u_j[kColumns];
    Lanes across[kColumns] = {};
    GAUSSIB_UNROLL
    for (Index c = 0; c < kColumns; ++c) {
      v_j[c] = splat(v[j + c]);
      w_j[c] = splat(w[j + c]);
      u_j[c] = splat(u[j + c]);
    }
    // The block on the diagonal counts once, and those below it also for their mirror images.
    for (Index i = top; i < size; i += kWidth) {
      const Lanes v_i = load(v + i);
      const Lanes w_i = load(w + i);
      const Lanes u_i = load(u + i);
      Lanes y_i = load(y + i);
      GAUSSIB_UNROLL
      for (Index c = 0; c < kColumns; ++c) {
        const Lanes entry = load(&a(i, j + c)) - v_i * w_j[c] - w_i * v_j[c];
        store(&a(i, j + c), entry);
        y_i += entry * u_j[c];
        across[c] += entry * u_i;
      }
      store(y + i, y_i);
    }
    GAUSSIB_UNROLL
    for (Index c = 0; c < kColumns; ++c) across[c] -= load(&a(top, j + c)) * load(u + top);
    GAUSSIB_UNROLL
    for (Index c = 0; c < kColumns; ++c) y[j + c] += sum(across[c]);
  }
}

/// Brings column j up to date, and makes from it the reflector u. Returns its tau.
inline double begin_column(const linalg::FusedState& state, Index j) {
  double* column = state.matrix + j * state.padded + j;
  const Index size = state.size - j;
  add_scaled(-state.w[j], state.v + j, column, size);
  add_scaled(-state.v[j], state.w + j, column, size);
  state.v[j] = state.w[j] = state.u[j] = 0;
  return size > 1 ? extract_reflector(column + 1, size - 1, state.u + j + 1) : 0;
}

/// Turns y = A u into the next update, w.
inline void finish_column(const linalg::FusedState& state, Index j, double tau) {
  const Index top = j / kWidth * kWidth;
  const Index size = state.padded - top;
  for (Index i = top; i <= j; ++i) state.y[i] = 0;
  finish_two_sided(state.u + top, tau, state.y + top, size);
}
