// Many points of curves, one per lane.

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
