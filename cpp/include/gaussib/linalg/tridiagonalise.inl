// Householder reduction to tridiagonal form, for a matrix that fits in cache.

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

/// One pass over columns [first, size): a -= v wᵀ + w vᵀ, then y += a u. The blocks of kWidth on
/// the diagonal are whole, so every column starts on a SIMD boundary.
inline void update_and_multiply(Grid<double> a, Index first, Index size, const double* v,
                                const double* w, const double* u, double* y) {
  constexpr Index kColumns = kWidth == 8 ? 4 : 2;
  for (Index j = first / kColumns * kColumns; j < size; j += kColumns) {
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
    for (Index i = top; i < size; i += kWidth) {
      const Lanes v_i = load(v + i);
      const Lanes w_i = load(w + i);
      const Lanes u_i = i == top ? Lanes{} : load(u + i);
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
    for (Index c = 0; c < kColumns; ++c) y[j + c] += sum(across[c]);
  }
}

/// Reduces the lower triangle of the n x n matrix, which is stored `padded` square with zeros, a
/// multiple of kMaxWidth. Each step's update is applied in the pass that makes the next step's
/// product. Reflector j is left below the subdiagonal. `work`: 4 x padded zeros.
inline void tridiagonalise_fused(double* data, Index n, Index padded, double* diagonal,
                                 double* subdiagonal, double* tau, double* work) {
  const Grid<double> a{data, padded};
  for (Index j = 0; j < padded; ++j) {
    for (Index i = j / kWidth * kWidth; i < j; ++i) a(i, j) = a(j, i);
  }
  double* v = work;
  double* w = work + padded;
  double* u = work + 2 * padded;
  double* y = work + 3 * padded;
  for (Index j = 0; j < n; ++j) {
    for (Index i = j; i < n; ++i) a(i, j) -= v[i] * w[j] + w[i] * v[j];
    diagonal[j] = a(j, j);
    if (j + 1 == n) break;
    v[j] = w[j] = u[j] = 0;
    tau[j] = extract_reflector(&a(j + 1, j), n - j - 1, u + j + 1);
    subdiagonal[j] = a(j + 1, j);
    const Index top = j / kWidth * kWidth;
    for (Index i = top; i < padded; i += kWidth) store(y + i, Lanes{});
    update_and_multiply(a, j + 1, padded, v, w, u, y);
    for (Index i = top; i <= j; ++i) y[i] = 0;
    finish_two_sided(u + top, tau[j], y + top, padded - top);
    std::swap(v, u);
    std::swap(w, y);
  }
}
