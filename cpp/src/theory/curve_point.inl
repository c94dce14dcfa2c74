// The information curve in closed form. Over the k modes that are active at β,
//
//   rate      = ½ log₂ det(A Σx Aᵀ + I) = ½ Σ log₂(1 + αᵢ²)
//   relevance = rate - ½ Σ log₂(β (1 - λᵢ))                                             [S1, eq. 7]
//
// Between two critical points, every quantity follows from e = α_k², the squared weight of the
// weakest active mode, and from the values at that mode's critical point:
//
//   β         = 1 + (λ_k / ρ_k²) (1 + e)
//   rate      = rate_k      + k/2 log₂(1 + e)
//   relevance = relevance_k + k/2 log₂(1 + ρ_k² / (1/e + λ_k))
//
// Each inverts for e directly, and none cancels near a critical point or at λ = 0.

/// The segment before any mode is active. It is NaN for a failed problem.
template <class T>
GAUSSIB_STEP BasicSegment<T> first_segment(T correlation, T eigenvalue, T ceiling) {
  return {T{},    eigenvalue / (correlation * correlation), T{}, 1 + 0 * eigenvalue, T{}, T{},
          ceiling};
}

/// The segment on which the given mode is active too.
template <class T>
GAUSSIB_STEP BasicSegment<T> next_segment(const BasicSegment<T>& last, T correlation,
                                          T eigenvalue) {
  const T square = correlation * correlation;
  BasicSegment<T> next{last.dimension + 1, eigenvalue / square, square,      eigenvalue,
                       last.rate,          last.relevance,      last.ceiling};
  const T gap = eigenvalue < 0.5 ? eigenvalue - last.eigenvalue : last.squared_correlation - square;
  const auto moves = last.dimension > 0 && square > 0 && gap > 0;
  if (!any(moves)) return next;
  const T bits_per_log = last.dimension * (0.5 / kLn2);
  const T growth = moves ? gap / last.eigenvalue : T{};
  next.rate += bits_per_log * log1p(moves ? growth / square : T{});
  next.relevance += bits_per_log * log1p(growth);
  return next;
}

/// The largest value at which this segment's last mode is still inactive.
template <class T>
GAUSSIB_STEP T start_of(const BasicSegment<T>& segment, Axis axis) {
  const T start = axis == Axis::beta   ? (1 + segment.threshold) * (1 + 4 * kEpsilon)
                  : axis == Axis::rate ? segment.rate
                                       : segment.relevance;
  return segment.squared_correlation > 0 ? start : splat<T>(kInfinity);
}

/// α = √((β (1 - λ) - 1) / λ) of an active mode [S1, eq. 4; Poster, H*], from its λ / ρ², and from
/// that and e of the weakest. The sources also divide by vᵀ Σx v, which here is 1.
template <class T>
GAUSSIB_STEP T alpha_of(T threshold, T weakest_threshold, T excess) {
  const T ratio = threshold < weakest_threshold ? weakest_threshold / threshold : splat<T>(1);
  return sqrt(ratio * excess + (ratio - 1));
}

template <Axis Given, class T>
GAUSSIB_STEP BasicPoint<T> point_on(const BasicSegment<T>& segment, T value) {
  const T zero{};
  const T infinity = splat<T>(kInfinity);
  const T bits_per_log = segment.dimension * (0.5 / kLn2);
  const T lambda = segment.eigenvalue;
  const auto active = segment.dimension > 0;

  T excess;
  if constexpr (Given == Axis::beta) {
    excess = (value - 1) / segment.threshold - 1;
  } else if constexpr (Given == Axis::rate) {
    excess = expm1((value - segment.rate) / bits_per_log);
  } else {
    const T gain = expm1((value - segment.relevance) / bits_per_log);
    const T room = segment.squared_correlation - (lambda > 0 ? gain * lambda : zero);
    excess = room > 0 && value < segment.ceiling ? gain / room : infinity;
  }
  excess = active ? max(excess, zero) : zero;

  BasicPoint<T> point{value, value, value, segment.dimension, excess};
  if constexpr (Given != Axis::beta) {
    point.beta = lambda > 0 ? 1 + segment.threshold * (1 + excess) : splat<T>(1);
  }
  if constexpr (Given != Axis::rate) {
    point.rate = segment.rate + bits_per_log * log1p(excess);
  }
  if constexpr (Given != Axis::relevance) {
    point.relevance = segment.relevance +
                      bits_per_log * log1p(segment.squared_correlation / (1 / excess + lambda));
  }
  // A mode with λ = 0 passes on every bit, also where e overflows. With no mode, none is kept.
  if constexpr (Given == Axis::rate) {
    point.rate = active ? value : zero;
    point.relevance = lambda > 0 ? point.relevance : point.rate;
  } else if constexpr (Given == Axis::relevance) {
    point.rate = lambda > 0 ? point.rate : value;
  }
  return point;
}
