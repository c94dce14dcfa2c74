// Encoders by β or by rate, one problem per lane.

template <class T, class Choice>
GAUSSIB_STEP BasicSegment<T> either(Choice first, const BasicSegment<T>& a,
                                    const BasicSegment<T>& b) {
  return {first ? a.dimension : b.dimension,
          first ? a.threshold : b.threshold,
          first ? a.squared_correlation : b.squared_correlation,
          first ? a.eigenvalue : b.eigenvalue,
          first ? a.rate : b.rate,
          first ? a.relevance : b.relevance,
          a.ceiling};
}

/// Writes the points and the `modes` weights of `count` problems whose spectra follow one another,
/// and have no mode left out. A first weight that is not finite marks a problem to look at again.
template <Axis Given>
void encoders_in_lanes(const Spectrum& first_spectrum, const Stack& values, Index begin,
                       Index count, Point* points, double* alphas) {
  const Index modes = first_spectrum.count;
  for (Index first = 0; first < count; first += kWidth) {
    const Index used = min(kWidth, count - first);
    const double* correlations[kWidth];
    const double* eigenvalues[kWidth];
    const double* targets[kWidth];
    for (Index c = 0; c < kWidth; ++c) {
      const Index item = first + min(c, used - 1);
      correlations[c] = first_spectrum.correlations + item * modes;
      eigenvalues[c] = first_spectrum.eigenvalues + item * modes;
      targets[c] = values.data(begin + item);
    }
    const Lanes value = gather(targets, 0);
    const BasicSegment<Lanes> start =
        first_segment(gather(correlations, 0), gather(eigenvalues, 0), splat(kInfinity));
    BasicSegment<Lanes> reached = start;
    BasicSegment<Lanes> next = start;
    for (Index j = 0; j < modes; ++j) {
      next = next_segment(next, gather(correlations, j), gather(eigenvalues, j));
      const Mask active = value > start_of(next, Given);
      if (!any(active)) break;
      reached = either(active, next, reached);
    }
    const BasicPoint<Lanes> point = point_on<Given>(reached, value);
    for (Index c = 0; c < used; ++c) {
      points[first + c] = {point.beta[c], point.rate[c], point.relevance[c], point.dimension[c],
                           point.excess[c]};
    }
    for (Index j = 0; j < modes; ++j) {
      const Lanes correlation = gather(correlations, j);
      const Lanes threshold = gather(eigenvalues, j) / (correlation * correlation);
      const Lanes alpha = point.dimension > static_cast<double>(j)
                              ? alpha_of(threshold, reached.threshold, point.excess)
                              : 0 * start.eigenvalue;
      for (Index c = 0; c < used; ++c) alphas[(first + c) * modes + j] = alpha[c];
    }
  }
}
