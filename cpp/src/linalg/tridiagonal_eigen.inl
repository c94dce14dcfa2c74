// Eigenvalues and eigenvectors of a symmetric tridiagonal matrix of norm at most 1, one per lane.

inline constexpr Index kChains = 4;

/// How many eigenvalues lie below each shift: the sign changes of the leading minors of T - shift.
/// Their recurrence needs no division. Squares of at least epsilon² keep 8 steps from underflow.
inline void count_below(const double* diagonal, const double* squares, Index n, const Lanes* shift,
                        Bits* count) {
  constexpr Index kStepsPerRescale = 8;
  constexpr std::uint64_t kExponent = std::uint64_t{0x7FF} << 52;
  constexpr std::uint64_t kReciprocal = std::uint64_t{0x7FE} << 52;
  Lanes minor[kChains];
  Lanes before[kChains] = {};
  Bits changes[kChains] = {};
  GAUSSIB_UNROLL
  for (Index c = 0; c < kChains; ++c) minor[c] = splat(1);
  for (Index first = 0; first < n; first += kStepsPerRescale) {
    for (Index i = first; i < min(n, first + kStepsPerRescale); ++i) {
      GAUSSIB_UNROLL
      for (Index c = 0; c < kChains; ++c) {
        const Lanes next = (diagonal[i] - shift[c]) * minor[c] - squares[i] * before[c];
        changes[c] += (bits_of(next) ^ bits_of(minor[c])) >> 63;
        before[c] = minor[c];
        minor[c] = next;
      }
    }
    GAUSSIB_UNROLL
    for (Index c = 0; c < kChains; ++c) {
      const Bits size = bits_of(abs(minor[c]) + abs(before[c]));
      const Lanes scale = from_bits(kReciprocal - (size & kExponent));
      minor[c] *= scale;
      before[c] *= scale;
    }
  }
  GAUSSIB_UNROLL
  for (Index c = 0; c < kChains; ++c) count[c] = changes[c];
}

/// values[i] for i in [begin, end): the i-th largest eigenvalue, by bisection of [0, 1].
/// squares[i] is the squared coupling of rows i - 1 and i. A negative eigenvalue comes out as 0.
inline void bisect_eigenvalues(const double* diagonal, const double* squares, Index n, Index begin,
                               Index end, double* values) {
  constexpr int kHalvings = 55;
  for (Index first = begin; first < end; first += kChains * kWidth) {
    Lanes low[kChains] = {};
    Bits smaller[kChains] = {};  // How many eigenvalues lie below the wanted one.
    for (Index i = 0; i < min(kChains * kWidth, end - first); ++i) {
      smaller[i / kWidth][i % kWidth] = static_cast<std::uint64_t>(n - 1 - first - i);
    }
    double step = 0.5;
    for (int halving = 0; halving < kHalvings; ++halving, step /= 2) {
      Lanes middle[kChains];
      Bits count[kChains];
      for (Index c = 0; c < kChains; ++c) middle[c] = low[c] + step;
      count_below(diagonal, squares, n, middle, count);
      for (Index c = 0; c < kChains; ++c) low[c] = count[c] <= smaller[c] ? middle[c] : low[c];
    }
    for (Index i = 0; i < min(kChains * kWidth, end - first); ++i) {
      values[first + i] = low[i / kWidth][i % kWidth];
    }
  }
}

/// Row i of the LU factors of T - shift, with partial pivoting.
struct PivotedRow {
  Mask swapped;
  Lanes multiplier;
  Lanes inverse_pivot;
  Lanes first;  // U's two entries to the right of the pivot, divided by it
  Lanes second;
};

inline void factor_shifted(const double* diagonal, const double* subdiagonal, Index n, Lanes shift,
                           PivotedRow* rows) {
  const Lanes least = splat(kEpsilon / 16);
  Lanes lead = diagonal[0] - shift;
  Lanes right = splat(n > 1 ? subdiagonal[0] : 0);
  for (Index i = 0; i < n; ++i) {
    const Lanes below = splat(i + 1 < n ? subdiagonal[i] : 0);
    const Lanes next = (i + 1 < n ? diagonal[i + 1] : 0) - shift;
    const Lanes beyond = splat(i + 2 < n ? subdiagonal[i + 1] : 0);
    lead = abs(lead) < least ? least : lead;
    const Mask swapped = abs(below) > abs(lead);
    const Lanes inverse = 1 / (swapped ? below : lead);
    const Lanes multiplier = (swapped ? lead : below) * inverse;
    const Lanes first = swapped ? next : right;
    const Lanes second = swapped ? beyond : Lanes{};
    rows[i] = {swapped, multiplier, inverse, first * inverse, second * inverse};
    lead = (swapped ? right : next) - multiplier * first;
    right = swapped ? -multiplier * beyond : beyond;
  }
}

/// x = (T - shift)⁻¹ scale x. Returns the factor that would give the new x unit length.
inline Lanes solve_shifted(const PivotedRow* rows, Index n, Lanes scale, Lanes* x) {
  Lanes carried = scale * x[0];
  for (Index i = 0; i + 1 < n; ++i) {
    const Lanes next = scale * x[i + 1];
    x[i] = rows[i].swapped ? next : carried;
    carried = (rows[i].swapped ? carried : next) - rows[i].multiplier * x[i];
  }
  x[n - 1] = carried;
  Lanes one_on{};
  Lanes two_on{};
  Lanes square{};
  for (Index i = n; i-- > 0;) {
    x[i] = x[i] * rows[i].inverse_pivot - rows[i].second * two_on - rows[i].first * one_on;
    two_on = one_on;
    one_on = x[i];
    square += x[i] * x[i];
  }
  return 1 / sqrt(square);
}

/// Unit eigenvectors for `count` distinct eigenvalues, by inverse iteration from `start`.
/// `work`: 6n x kMaxWidth, aligned.
inline void inverse_iteration(const double* diagonal, const double* subdiagonal, Index n,
                              const double* values, Index count, const double* start, double* out,
                              Index stride, double* work) {
  constexpr int kSolves = 3;
  auto* x = reinterpret_cast<Lanes*>(work);
  auto* rows = reinterpret_cast<PivotedRow*>(x + n);
  for (Index first = 0; first < count; first += kWidth) {
    const Index used = min(kWidth, count - first);
    Lanes shift = splat(values[first]);
    for (Index c = 1; c < used; ++c) shift[c] = values[first + c];
    factor_shifted(diagonal, subdiagonal, n, shift, rows);
    for (Index i = 0; i < n; ++i) x[i] = splat(start[i]);
    Lanes scale = splat(1);
    for (int solve = 0; solve < kSolves; ++solve) scale = solve_shifted(rows, n, scale, x);
    for (Index c = 0; c < used; ++c) {
      double* column = out + (first + c) * stride;
      for (Index i = 0; i < n; ++i) column[i] = work[i * kWidth + c] * scale[c];
    }
  }
}

/// Makes column j orthogonal to columns [first, j), and of unit length.
inline void orthogonalise_column(double* columns, Index stride, Index n, Index first, Index j) {
  double* column = columns + j * stride;
  for (const double* other = columns + first * stride; other != column; other += stride) {
    add_scaled(-dot(other, column, n), other, column, n);
  }
  add_scaled(1 / sqrt(dot(column, column, n)) - 1, column, column, n);
}
