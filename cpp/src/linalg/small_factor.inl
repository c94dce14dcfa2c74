// Products, Cholesky factors and Householder reflectors, with no branch on a value.

/// Squares below this may have lost digits to underflow, and count as zero.
inline constexpr double kTinySquare = 1e-290;

/// The sum of a[i * step_a] * b[i * step_b] over i in [begin, end).
template <class T>
GAUSSIB_STEP T inner(const T* a, Index step_a, const T* b, Index step_b, Index begin, Index end) {
  T total{};
  for (Index i = begin; i < end; ++i) total += a[i * step_a] * b[i * step_b];
  return total;
}

/// Overwrites the lower triangle with its Cholesky factor. Returns the least share of a variance
/// that the earlier variables leave unexplained, or NaN.
template <class T>
GAUSSIB_STEP T factor_lower(Grid<T> a, Index n) {
  T least = splat<T>(1);
  for (Index j = 0; j < n; ++j) {
    const T pivot = a(j, j) - inner(&a(j, 0), n, &a(j, 0), n, 0, j);
    const T reciprocal = 1 / pivot;
    least = pivot > 1e-200 ? min(pivot / a(j, j), least) : splat<T>(kNaN);
    a(j, j) = sqrt(pivot);
    for (Index i = j + 1; i < n; ++i) {
      a(i, j) = (a(i, j) - inner(&a(i, 0), n, &a(j, 0), n, 0, j)) * (a(j, j) * reciprocal);
    }
  }
  return least;
}

/// Overwrites the upper triangle of a = UᵀU with U⁻¹, whose columns whiten a.
/// A matrix that is not positive definite leaves NaN or infinity.
template <class T>
GAUSSIB_STEP void invert_cholesky(Grid<T> a, Index n) {
  // First a = Rᵀ D R with unit R and D⁻¹ on the diagonal, so that no step waits for a root.
  GAUSSIB_UNROLL_SHORT
  for (Index j = 1; j < n; ++j) {
    T* column = &a(0, j);
    a(j - 1, j - 1) = 1 / a(j - 1, j - 1);
    for (Index i = 1; i < j; ++i) column[i] -= inner(&a(0, i), 1, column, 1, 0, i);
    T pivot = column[j];
    for (Index i = 0; i < j; ++i) {
      pivot -= column[i] * (column[i] * a(i, i));
      column[i] *= a(i, i);
    }
    column[j] = pivot;
  }
  a(n - 1, n - 1) = 1 / a(n - 1, n - 1);
  for (Index j = 0; j < n; ++j) a(j, j) = sqrt(a(j, j));
  // Column j of R⁻¹ D^(-1/2), by back substitution in the columns that are still R's.
  GAUSSIB_UNROLL_SHORT
  for (Index j = n - 1; j > 0; --j) {
    T* column = &a(0, j);
    for (Index i = 0; i < j; ++i) column[i] *= -column[j];
    for (Index k = j - 1; k > 0; --k) {
      const T solved = column[k];
      for (Index i = 0; i < k; ++i) column[i] -= a(i, k) * solved;
    }
  }
}

/// b = op(upper) b for b of n x cols, whose entry (i, j) is b[i * row_step + j * col_step].
template <bool Transposed, class T>
GAUSSIB_STEP void multiply_upper(Grid<T> upper, Index n, T* b, Index row_step, Index col_step,
                                 Index cols) {
  for (Index j = 0; j < cols; ++j, b += col_step) {
    if constexpr (Transposed) {
      for (Index i = n; i-- > 0;) b[i * row_step] = inner(&upper(0, i), 1, b, row_step, 0, i + 1);
    } else {
      for (Index i = 0; i < n; ++i) {
        b[i * row_step] = inner(&upper(i, 0), upper.stride, b, row_step, i, n);
      }
    }
  }
}

/// H = I - tau v vᵀ with v = (1, scale * tail) maps (head, tail) to (image, 0).
template <class T>
struct Reflector {
  T tau;
  T scale;
  T image;
};

template <class T>
GAUSSIB_STEP Reflector<T> reflector_of(T head, T tail_square) {
  const T norm = sqrt(head * head + tail_square);
  const T image = head < 0 ? norm : -norm;
  const auto needed = tail_square > kTinySquare;
  return {needed ? (image - head) / image : T{}, needed ? 1 / (head - image) : T{},
          needed ? image : head};
}

/// Turns x into (image, the tail of v) and returns tau.
template <class T>
GAUSSIB_STEP T make_reflector(T* x, Index size) {
  const Reflector<T> h = reflector_of(x[0], inner(x, 1, x, 1, 1, size));
  x[0] = h.image;
  for (Index i = 1; i < size; ++i) x[i] *= h.scale;
  return h.tau;
}

/// b = H b for b of size x cols. v[0] is taken to be 1.
template <class T>
GAUSSIB_STEP void reflect(const T* v, T tau, Index size, Grid<T> b, Index cols) {
  for (Index j = 0; j < cols; ++j) {
    T* column = &b(0, j);
    const T weight = tau * (column[0] + inner(v, 1, column, 1, 1, size));
    column[0] -= weight;
    for (Index i = 1; i < size; ++i) column[i] -= weight * v[i];
  }
}
