// The cosine-sine decomposition by one-sided Jacobi rotations. Each angle comes from whichever of
// cosines and sines is smaller, so that both keep their digits.

/// Makes two columns orthogonal in their top and in their bottom rows. Returns whether any lane
/// needed it. Cosines whose square is below `floor` are rounding.
template <class T>
GAUSSIB_STEP bool separate_columns(T* left, T* right, Index top, Index rows, T floor) {
  const T left_cosine = inner(left, 1, left, 1, 0, top);
  const T right_cosine = inner(right, 1, right, 1, 0, top);
  const auto by_sines = left_cosine + right_cosine > 1;
  T a = left_cosine;
  T b = inner(left, 1, right, 1, 0, top);
  T c = right_cosine;
  if (any(by_sines)) {
    a = by_sines ? inner(left, 1, left, 1, top, rows) : a;
    b = by_sines ? inner(left, 1, right, 1, top, rows) : b;
    c = by_sines ? inner(right, 1, right, 1, top, rows) : c;
  }
  const auto turns = b * b > 1e-28 * a * c && min(a, c) > (by_sines ? splat<T>(1e-100) : floor);
  if (!any(turns)) return false;
  const T tangent = turns ? jacobi_tangent(a, b, c) : T{};
  const T secant_square = 1 + tangent * tangent;
  const T cosine = sqrt(secant_square) * (1 / secant_square);
  rotate(left, right, rows, cosine, cosine * tangent);
  return true;
}

template <class T, class Chosen>
GAUSSIB_STEP void swap_where(Chosen chosen, T& a, T& b) {
  const T before = a;
  a = chosen ? b : a;
  b = chosen ? before : b;
}

/// g = [C; S] has `count` orthonormal columns, and `top` rows in C. Writes C's squared singular
/// values, descending, their complements from S, and C's min(top, count) left singular vectors u.
/// `tau`: count.
template <class T>
GAUSSIB_STEP void cosine_sine(Grid<T> g, Index top, Index rows, Index count, T* cosines, T* sines,
                              Grid<T> u, T* tau) {
  constexpr int kMostSweeps = 40;
  T floor = splat<T>(1e-120);
  for (Index j = 0; j < count; ++j) floor += 1e-32 * inner(&g(0, j), 1, &g(0, j), 1, 0, top);
  bool turned = true;
  for (int sweep = 0; turned && sweep < kMostSweeps; ++sweep) {
    turned = false;
    if (count > 64) check_interrupt();
    for (Index j = 1; j < count; ++j) {
      for (Index i = 0; i < j; ++i)
        turned |= separate_columns(&g(0, i), &g(0, j), top, rows, floor);
    }
  }

  for (Index j = 0; j < count; ++j) {
    const T sine = inner(&g(0, j), 1, &g(0, j), 1, top, rows);
    const T cosine = inner(&g(0, j), 1, &g(0, j), 1, 0, top);
    cosines[j] = sine < 0.5 ? 1 - sine : cosine > 1e4 * floor + 1e-100 ? cosine : T{};
    sines[j] = sine < 0.5 ? sine : 1 - cosines[j];
    for (Index i = j; i > 0; --i) {
      const auto before = cosines[i] > cosines[i - 1] || sines[i] < sines[i - 1];
      if (!any(before)) break;
      swap_where(before, cosines[i], cosines[i - 1]);
      swap_where(before, sines[i], sines[i - 1]);
      for (Index row = 0; row < top; ++row) swap_where(before, g(row, i), g(row, i - 1));
    }
  }

  // QR gives orthonormal vectors also where a cosine is zero.
  const Index k = min(top, count);
  for (Index j = 0; j < k; ++j) {
    tau[j] = make_reflector(&g(j, j), top - j);
    if (j + 1 < k) reflect(&g(j, j), tau[j], top - j, g.from(j, j + 1), k - j - 1);
    for (Index i = 0; i < top; ++i) u(i, j) = splat<T>(i == j ? 1 : 0);
  }
  for (Index j = k; j-- > 0;) reflect(&g(j, j), tau[j], top - j, u.from(j, j), k - j);
}
