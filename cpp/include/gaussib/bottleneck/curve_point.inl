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

GAUSSIB_STEP Range widened(Range range, double value) {
  return {value < range.least || std::isnan(value) ? value : range.least, max(value, range.most)};
}

/// The extremes of count >= 1 values; `least` is NaN if any is.
inline Range range_of(const double* values, Index count) {
  Range range{values[0], values[0]};
  Index i = 0;
  if (count >= kWidth) {
    Lanes least = load(values);
    Lanes most = least;
    for (; i + kWidth <= count; i += kWidth) {
      const Lanes value = load(values + i);
      least = value < least || value != value ? value : least;  // NOLINT(misc-redundant-expression)
      most = max(value, most);
    }
    for (Index c = 0; c < kWidth; ++c) range = widened(widened(range, least[c]), most[c]);
  }
  for (; i < count; ++i) range = widened(range, values[i]);
  return range;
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
    if (first + kWidth <= count) {
      store(out.beta + first, point.beta + failure);
      store(out.rate + first, point.rate + failure);
      store(out.relevance + first, point.relevance + failure);
      const Bits whole = bits_of(point.dimension + kIntegerShift) ^ bits_of(splat(kIntegerShift));
      std::memcpy(out.dimension + first, &whole, sizeof whole);
      continue;
    }
    for (Index c = 0; first + c < count; ++c) {
      out.beta[first + c] = point.beta[c] + failure[c];
      out.rate[first + c] = point.rate[c] + failure[c];
      out.relevance[first + c] = point.relevance[c] + failure[c];
      out.dimension[first + c] = static_cast<Index>(point.dimension[c]);
    }
  }
}
