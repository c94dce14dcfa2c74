// The whole solver for a small problem, on doubles or on one problem per lane. It answers only
// where it can show that the problem is far from every special case, and declines the rest.

template <class T>
GAUSSIB_STEP auto is_float(T value) {
  constexpr double kSplitter = 0x1p29;  // Adding this multiple of a number rounds it to 24 bits.
  const T large = value * kSplitter;
  return (value + large) - large == value;
}

/// Reads a covariance, and leaves the whitening triangle in w. Returns the trace of the inverse
/// correlation matrix, which bounds how much rounding can grow; NaN or infinity if anything is off.
template <class T>
GAUSSIB_STEP T read_and_whiten(const double* const* matrices, Index n, T asymmetry, Grid<T> w,
                               T* variances) {
  const T unusable = splat<T>(kInfinity);
  T trace{};
  for (Index j = 0; j < n; ++j) {
    w(j, j) = variances[j] = gather<T>(matrices, j + j * n);
    trace = variances[j] > 1e-100 && variances[j] < 1e100 ? trace : unusable;
    const T allowed = asymmetry * asymmetry * variances[j];
    for (Index i = 0; i < j; ++i) {
      const T upper = gather<T>(matrices, i + j * n);
      const T difference = gather<T>(matrices, j + i * n) - upper;
      w(i, j) = upper + 0.5 * difference;
      trace = difference * difference <= allowed * variances[i] ? trace : unusable;
    }
  }
  invert_cholesky(w, n);
  for (Index i = 0; i < n; ++i) {
    trace += variances[i] * inner(&w(i, 0), w.stride, &w(i, 0), w.stride, i, n);
  }
  return trace;
}

/// NaN if the first is.
template <class T>
GAUSSIB_STEP T largest_of(const T* values, Index count) {
  T largest = values[0];
  for (Index i = 1; i < count; ++i) largest = max(values[i], largest);
  return largest;
}

/// Writes the first `count` lanes' k modes, in order and signed, from their unordered ρ² and
/// vectors. `rows` of each vector are written: all or none.
template <class T>
GAUSSIB_STEP void write_lane_modes(const T* squares, T largest, Grid<T> vectors, const T* variances,
                                   Index k, Index rows, Index count, const ModeArrays& out) {
  for (Index i = 0; i < k; ++i) {
    orient(&vectors(0, i), variances, vectors.stride);
    const T place = descending_place(squares, k, i);
    const T square = resolved_square(squares[i], largest);
    const T correlation = sqrt(square);
    for (Index c = 0; c < count; ++c) {
      const Index mode = c * k + static_cast<Index>(lane(place, c));
      out.correlations[mode] = lane(correlation, c);
      out.eigenvalues[mode] = 1 - lane(square, c);
      const double* from = reinterpret_cast<const double*>(&vectors(0, i)) + c;
      for (Index row = 0; row < rows; ++row)
        out.vectors[mode * rows + row] = from[row * kLanesOf<T>];
    }
  }
}

/// The work space of solve_small, in numbers.
constexpr Index small_solver_work(Index n, Index m) {
  const Index k = n < m ? n : m;
  return n * n + m * m + n * m + n * k + n + m + k + small_singular_work(k);
}

/// Solves the first `count` of kLanesOf<T> problems, whose matrices are column-major, and writes
/// their modes and outcomes. The other lanes' pointers must be readable too.
template <class T>
GAUSSIB_STEP void solve_small(Index n, Index m, const double* const* cov_x,
                              const double* const* cov_y, const double* const* cov_yx,
                              const SmallTolerances& tolerances, Index count, const ModeArrays& out,
                              SmallOutcome* outcomes, T* work) {
  const Index k = n < m ? n : m;
  const Grid<T> white_x{work, n};
  const Grid<T> white_y{white_x.data + n * n, m};
  const Grid<T> cross{white_y.data + m * m, n};
  const Grid<T> vectors{cross.data + n * m, n};
  T* variances = vectors.data + n * k;
  T* squares = variances + n + m;

  const T rounding = is_float(gather<T>(cov_x, 0)) && is_float(gather<T>(cov_y, 0)) &&
                             is_float(gather<T>(cov_yx, 0))
                         ? splat<T>(tolerances.float_rounding)
                         : splat<T>(tolerances.rounding);
  const T asymmetry = splat<T>(tolerances.asymmetry);
  const T rounding_bound = 4 * rounding *
                           (read_and_whiten(cov_x, n, asymmetry, white_x, variances) +
                            read_and_whiten(cov_y, m, asymmetry, white_y, variances + n));

  // M = Wxᵀ Σxy Wy, whose singular values are the correlations.
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j < m; ++j) cross(i, j) = gather<T>(cov_yx, j + i * m);
  }
  multiply_upper<true>(white_x, n, cross.data, 1, n, m);
  multiply_upper<true>(white_y, m, cross.data, n, 1, n);
  const T nan_unless_finite = 0 * inner(cross.data, 1, cross.data, 1, 0, n * m);
  small_left_singular(cross, n, m, squares, vectors, squares + k);
  multiply_upper<false>(white_x, n, vectors.data, 1, n, k);

  const T largest = largest_of(squares, k) + nan_unless_finite;
  const auto solved = 1 - largest > rounding_bound;
  const T outcome = solved                                  ? splat<T>(0)
                    : largest > 1.01 + 100 * rounding_bound ? splat<T>(2)
                                                            : splat<T>(1);
  for (Index c = 0; c < count; ++c) {
    outcomes[c] = static_cast<SmallOutcome>(static_cast<int>(lane(outcome, c)));
  }

  write_lane_modes(squares, largest, vectors, variances, k, n, count, out);
}
