// The symmetric eigenproblem by Householder reduction and shifted QL, and left singular vectors.
// A lane that has converged is frozen, so no result depends on its neighbours.

/// Reduces the lower triangle of a to tridiagonal form (d, e) and sets z to the basis. `work`: 2n.
template <class T>
GAUSSIB_STEP void tridiagonalise_small(Grid<T> a, Index n, T* d, T* e, Grid<T> z, T* work) {
  T* tau = work + n;
  GAUSSIB_UNROLL_SHORT
  for (Index j = 0; j + 2 < n; ++j) {
    const Index size = n - j - 1;
    const Grid<T> rest = a.from(j + 1, j + 1);
    T* v = &a(j + 1, j);
    T* w = work;
    tau[j] = make_reflector(v, size);
    e[j] = v[0];
    v[0] = splat<T>(1);
    for (Index i = 0; i < size; ++i) {
      w[i] = tau[j] *
             (inner(&rest(i, 0), rest.stride, v, 1, 0, i) + inner(&rest(0, i), 1, v, 1, i, size));
    }
    const T along = 0.5 * tau[j] * inner(w, 1, v, 1, 0, size);
    for (Index i = 0; i < size; ++i) w[i] -= along * v[i];
    for (Index c = 0; c < size; ++c) {
      const T v_c = v[c];
      const T w_c = w[c];
      for (Index i = c; i < size; ++i) rest(i, c) = rest(i, c) - v[i] * w_c - w[i] * v_c;
    }
  }
  if (n > 1) e[n - 2] = a(n - 1, n - 2);
  for (Index j = 0; j < n; ++j) {
    d[j] = a(j, j);
    for (Index i = 0; i < n; ++i) z(i, j) = splat<T>(i == j ? 1 : 0);
  }
  GAUSSIB_UNROLL_SHORT
  for (Index j = n - 3; j >= 0; --j) {
    reflect(&a(j + 1, j), tau[j], n - j - 1, z.from(j + 1, j + 1), n - j - 1);
  }
}

/// The tangent t of the rotation that diagonalises [[a, b], [b, c]] to (a - t b, c + t b).
template <class T>
GAUSSIB_STEP T jacobi_tangent(T a, T b, T c) {
  const T half_gap = 0.5 * (c - a);
  const T square = half_gap * half_gap + b * b;
  const T radius = sqrt(square);
  return square > kTinySquare ? b / (half_gap + (half_gap < 0 ? -radius : radius)) : T{};
}

template <class T>
GAUSSIB_STEP void rotate(T* left, T* right, Index size, T cosine, T sine) {
  for (Index i = 0; i < size; ++i) {
    const T before = right[i];
    right[i] = sine * left[i] + cosine * before;
    left[i] = cosine * left[i] - sine * before;
  }
}

/// Wilkinson's shift: the eigenvalue of [[a, b], [b, c]] that is nearer a. By the third step b is
/// usually tiny, and a rational approximation saves the wait for a root.
template <class T>
GAUSSIB_STEP T ql_shift(T a, T b, T c, int step) {
  if (step != 2 && step != 3) return a - b * jacobi_tangent(a, b, c);
  return a - b * (b * (c - a) / ((c - a) * (c - a) + b * b + kTinySquare));
}

/// One QL step on rows [top, n). The shift is explicit, so a
/// zero in e, which each lane has at its own place, needs no special case.
template <class T, class Active>
GAUSSIB_STEP void ql_step(T* d, T* e, Grid<T> z, Index n, Index top, T shift, Active active) {
  const T one = splat<T>(1);
  T pivot = d[n - 1] - shift;
  T pivot_square = pivot * pivot;
  T cosine = one;
  T sine{};
  GAUSSIB_UNROLL_SHORT
  for (Index i = n - 2; i >= top; --i) {
    const T square = pivot_square + e[i] * e[i];
    const T radius = sqrt(square);
    const T coupling = cosine * e[i];
    const T carried = cosine * pivot;
    const T diagonal = d[i] - shift;
    if (i + 2 < n) e[i + 1] = active ? sine * radius : e[i + 1];
    const auto turns = square > kTinySquare;
    const T reciprocal = 1 / square;
    const T inverse = radius * reciprocal;
    const T scaled = pivot * diagonal - e[i] * coupling;  // The next pivot, times the radius.
    sine = turns ? e[i] * inverse : T{};
    cosine = turns ? pivot * inverse : one;
    pivot = turns ? scaled * inverse : diagonal;
    pivot_square = turns ? scaled * reciprocal * scaled : diagonal * diagonal;  // waits for no root
    const T settled = carried + sine * (cosine * coupling + sine * diagonal);
    d[i + 1] = active ? shift + settled : d[i + 1];
    rotate(&z(0, i), &z(0, i + 1), n, active ? cosine : one, active ? sine : T{});
  }
  e[top] = active ? sine * pivot : e[top];
  d[top] = active ? shift + cosine * pivot : d[top];
}

/// Eigenvalues, unordered, and eigenvectors z of the semidefinite matrix in a's lower triangle,
/// which is destroyed. The first value is NaN if the iteration fails. `work`: 3n.
template <class T>
GAUSSIB_STEP void small_eigen(Grid<T> a, Index n, T* values, Grid<T> z, T* work) {
  constexpr int kMostSteps = 60;
  T* e = work + 2 * n;
  T largest{};
  for (Index i = 0; i < n; ++i) largest = max(largest, a(i, i));
  const T negligible = kEpsilon * largest + 1e-140;
  tridiagonalise_small(a, n, values, e, z, work);
  GAUSSIB_UNROLL_SHORT
  for (Index top = 0; top + 2 < n; ++top) {
    for (int step = 0; step < kMostSteps; ++step) {
      const auto active = abs(e[top]) > negligible;
      if (!any(active)) break;
      ql_step(values, e, z, n, top, ql_shift(values[top], e[top], values[top + 1], step), active);
    }
    values[0] = abs(e[top]) > negligible ? splat<T>(kNaN) : values[0];
  }
  if (n < 2) return;
  const T tangent = jacobi_tangent(values[n - 2], e[n - 2], values[n - 1]);
  const T secant_square = 1 + tangent * tangent;
  const T cosine = sqrt(secant_square) * (1 / secant_square);
  values[n - 2] -= tangent * e[n - 2];
  values[n - 1] += tangent * e[n - 2];
  rotate(&z(0, n - 2), &z(0, n - 1), n, cosine, cosine * tangent);
}

/// The work space that small_left_singular needs for k = min(rows, cols).
constexpr Index small_singular_work(Index k) { return k * k + 4 * k; }

/// The min(rows, cols) squared singular values of a, unordered, and its left singular vectors u.
/// A tall matrix is first reduced by QR, so even the vectors of zero values are orthonormal.
template <class T>
GAUSSIB_STEP void small_left_singular(Grid<T> a, Index rows, Index cols, T* squares, Grid<T> u,
                                      T* work) {
  const bool tall = rows > cols;
  const Index k = tall ? cols : rows;
  const Grid<T> gram{work, k};
  T* tau = work + k * k;
  for (Index j = 0; tall && j < k; ++j) {
    tau[j] = make_reflector(&a(j, j), rows - j);
    if (j + 1 < k) reflect(&a(j, j), tau[j], rows - j, a.from(j, j + 1), k - j - 1);
  }
  for (Index j = 0; j < k; ++j) {
    for (Index i = j; i < k; ++i) {
      gram(i, j) = inner(&a(i, 0), a.stride, &a(j, 0), a.stride, tall ? i : 0, cols);
    }
  }
  small_eigen(gram, k, squares, u, tau + k);
  if (!tall) return;
  for (Index j = 0; j < k; ++j) {
    for (Index i = k; i < rows; ++i) u(i, j) = T{};
  }
  for (Index j = k; j-- > 0;) reflect(&a(j, j), tau[j], rows - j, u.from(j, 0), k);
}

/// The place of values[i] when the n values are sorted in descending order.
template <class T>
GAUSSIB_STEP T descending_place(const T* values, Index n, Index i) {
  T place{};
  for (Index j = 0; j < i; ++j) place = values[j] >= values[i] ? place + 1 : place;
  for (Index j = i + 1; j < n; ++j) place = values[j] > values[i] ? place + 1 : place;
  return place;
}
