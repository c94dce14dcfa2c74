// The conventions that every source follows, whatever its route to the modes.

/// Flips v so that its largest entry, in units of its variable's standard deviation, is positive.
/// Of entries that are equally large to rounding, the first decides.
template <class T>
GAUSSIB_STEP void orient(T* v, const T* variances, Index size) {
  T largest{};
  for (Index i = 0; i < size; ++i) largest = max(largest, v[i] * variances[i] * v[i]);
  largest *= 1 - 1e-8;
  T leader{};
  for (Index i = size; i-- > 0;) leader = v[i] * variances[i] * v[i] >= largest ? v[i] : leader;
  const T sign = leader < 0 ? splat<T>(-1) : splat<T>(1);
  for (Index i = 0; i < size; ++i) v[i] *= sign;
}

/// A computed ρ², or 0 if it is lost in the rounding of the largest.
template <class T>
GAUSSIB_STEP T resolved_square(T square, T largest) {
  return square > 2 * kEpsilon * largest + 1e-100 ? square : T{};
}
