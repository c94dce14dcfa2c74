// The closed form between two critical points. With k modes active, every quantity follows from
// e = α_k², the squared weight of the weakest, and from the values at that mode's critical point:
//
//   β         = 1 + (λ_k / ρ_k²) (1 + e)
//   rate      = rate_k      + k/2 log₂(1 + e)
//   relevance = relevance_k + k/2 log₂(1 + ρ_k² / (1/e + λ_k))
//
// Each inverts for e directly, and none cancels near a critical point or at λ = 0.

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

/// Evaluates values[i] on *segments[i] for i < count. `segments` and `values` are readable up to a
/// multiple of kMaxWidth.
template <Axis Given>
void points_on(const Segment* const* segments, const double* values, Index count,
               const CurveArrays& out) {
  for (Index first = 0; first < count; first += kWidth) {
    const Segment* const* each = segments + first;
    const BasicSegment<Lanes> lanes = {gather(each, &Segment::dimension),
                                       gather(each, &Segment::threshold),
                                       gather(each, &Segment::squared_correlation),
                                       gather(each, &Segment::eigenvalue),
                                       gather(each, &Segment::rate),
                                       gather(each, &Segment::relevance),
                                       gather(each, &Segment::ceiling)};
    const BasicPoint<Lanes> point = point_on<Given>(lanes, load(values + first));
    const Lanes failure = lanes.eigenvalue * 0;  // NaN for a failed problem, else 0
    alignas(64) double results[4][kWidth];
    store(results[0], point.beta + failure);
    store(results[1], point.rate + failure);
    store(results[2], point.relevance + failure);
    store(results[3], point.dimension);
    GAUSSIB_UNROLL
    for (Index c = 0; c < kWidth; ++c) {
      if (first + c == count) break;
      out.beta[first + c] = results[0][c];
      out.rate[first + c] = results[1][c];
      out.relevance[first + c] = results[2][c];
      out.dimension[first + c] = static_cast<Index>(results[3][c]);
    }
  }
}
