// The recursion x' = A x + noise, taken over twice as many steps at a time.

/// out = a b, or a bᵀ.
template <bool Transposed, class T>
GAUSSIB_STEP void multiply_square(Grid<T> a, Grid<T> b, Index n, Grid<T> out) {
  if constexpr (std::is_same_v<T, double>) {
    if (n > 6) {
      linalg::multiply(
          ConstMatrixMap(a.data, n, n), linalg::Op::plain, ConstMatrixMap(b.data, n, n),
          Transposed ? linalg::Op::transposed : linalg::Op::plain, MatrixMap(out.data, n, n));
      if (n > 256) check_interrupt();
      return;
    }
  }
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < n; ++i) {
      out(i, j) = Transposed ? inner(&a(i, 0), n, &b(j, 0), n, 0, n)
                             : inner(&a(i, 0), n, &b(0, j), 1, 0, n);
    }
  }
}

/// The transition A and the noise covariance Q of some number of steps. D = A - I is kept too,
/// because it holds the digits of a slow process.
template <class T>
struct Propagator {
  static constexpr Index kMatrices = 5;

  Index n;
  Grid<T> a;
  Grid<T> d;
  Grid<T> q;
  Grid<T> first;  // two temporaries
  Grid<T> second;
  T age;  // the doublings since A moved away from I

  GAUSSIB_STEP static Propagator in(T* work, Index n) {
    const Index size = n * n;
    return {n,
            {work, n},
            {work + size, n},
            {work + 2 * size, n},
            {work + 3 * size, n},
            {work + 4 * size, n},
            T{}};
  }

  GAUSSIB_STEP T squared_norm() const { return inner(a.data, 1, a.data, 1, 0, n * n); }

  /// Reads one column-major A and Q per lane.
  GAUSSIB_STEP void read(const double* const* transitions, const double* const* covariances) {
    for (Index j = 0; j < n; ++j) {
      for (Index i = 0; i < n; ++i) {
        a(i, j) = gather<T>(transitions, i + j * n);
        d(i, j) = a(i, j) - (i == j ? 1.0 : 0.0);
        q(i, j) = gather<T>(covariances, i + j * n);
      }
    }
  }

  /// second = A x Aᵀ
  GAUSSIB_STEP void carry(Grid<T> x) {
    multiply_square<false>(a, x, n, first);
    multiply_square<true>(first, a, n, second);
  }

  /// Doubles the number of steps in the lanes that are `active`.
  template <class Active>
  GAUSSIB_STEP void redouble(Active active) {
    const T size = squared_norm();
    T drift{};
    for (Index i = 0; i < n; ++i) drift += d(i, i);
    age = active && size > kForgotten && (age > 0 || abs(drift) > 1e-3) ? age + 1 : age;
    carry(q);
    for (Index j = 0; j < n; ++j) {
      for (Index i = j; i < n; ++i) {
        const T sum = 0.5 * ((q(i, j) + q(j, i)) + (second(i, j) + second(j, i)));
        q(i, j) = q(j, i) = active ? sum : q(i, j);
      }
    }
    const auto is_large = size > 0.25;
    for (Index i = 0; i < n * n; ++i) first.data[i] = is_large ? d.data[i] : a.data[i];
    multiply_square<false>(first, first, n, second);
    for (Index j = 0; j < n; ++j) {
      for (Index i = 0; i < n; ++i) {
        d(i, j) = active && is_large ? 2 * d(i, j) + second(i, j) : d(i, j);
        const T square = is_large ? d(i, j) + (i == j ? 1.0 : 0.0) : second(i, j);
        a(i, j) = active ? square : a(i, j);
      }
    }
  }

  /// Doubles until A has died out, which leaves the stationary covariance in Q. Its first entry is
  /// NaN if A is not stable by more than rounding. Given `terms`, room for n numbers, it returns
  /// the largest factor by which the terms of a variance exceeded their sum.
  GAUSSIB_STEP T settle(T* terms = nullptr) {
    constexpr int kMostDoublings = 400;
    constexpr double kOldest = 50;
    T cancellation{};
    T left = remainder();
    for (int step = 0; step < kMostDoublings && any(left > 0 && age < kOldest); ++step) {
      const auto active = left > 0 && age < kOldest;
      for (Index i = 0; terms != nullptr && i < n; ++i) terms[i] = active ? carried(i) : T{};
      redouble(active);
      for (Index i = 0; terms != nullptr && i < n; ++i) {
        cancellation = max(terms[i] / abs(q(i, i)), cancellation);
      }
      left = remainder();
    }
    T nan_unless_finite{};
    for (Index i = 0; i < n; ++i) nan_unless_finite += 0 * q(i, i);
    q(0, 0) += left == 0 ? nan_unless_finite : splat<T>(kNaN);
    return cancellation;
  }

 private:
  static constexpr double kForgotten = 1e-70;  // far below rounding, as the states' units differ

  // What A would add to a variance if the states were uncorrelated.
  GAUSSIB_STEP T carried(Index i) const {
    T total{};
    for (Index j = 0; j < n; ++j) total += a(i, j) * q(j, j) * a(i, j);
    return total;
  }

  // The squared norm of A, or 0 if it contracts and adds only rounding to every variance.
  GAUSSIB_STEP T remainder() const {
    const T size = squared_norm();
    T left = size <= kForgotten ? T{} : size;
    if (!any(size < 1e-8)) return left;
    T excess{};
    for (Index i = 0; i < n; ++i) {
      excess = carried(i) * static_cast<double>(n) <= 1e-17 * q(i, i) ? excess : size;
    }
    return size < 1e-8 && excess == 0 ? T{} : left;
  }
};
