// The passes over a page's samples.

template <class T, class Scalar>
GAUSSIB_STEP T load_as(const Scalar* from) {
  if constexpr (std::is_same_v<T, double>) {
    return *from;
  } else if constexpr (std::is_same_v<Scalar, double>) {
    return load(from);
  } else {
    using Floats = float __attribute__((vector_size(4 * GAUSSIB_WIDTH)));
    Floats value;
    std::memcpy(&value, from, sizeof value);
    return __builtin_convertvector(value, Lanes);
  }
}

/// The least and greatest of values[i], values[i + width], ... below `size`, without NaN.
template <class Scalar>
void fold_extremes(const Scalar* values, Index size, Index width, double* low, double* high) {
  const Index whole = width < kWidth ? 0 : size / width * width;
  for (Index next = 0; whole > 0 && next < width; next += kWidth) {
    const Index i = min(next, width - kWidth);
    Lanes least = splat(kInfinity);
    Lanes greatest = splat(-kInfinity);
    for (Index at = i; at < whole; at += width) {
      least = min(load_as<Lanes>(values + at), least);
      greatest = max(load_as<Lanes>(values + at), greatest);
    }
    store(low + i, least);
    store(high + i, greatest);
  }
  for (Index i = 0; whole == 0 && i < width; ++i) {
    low[i] = kInfinity;
    high[i] = -kInfinity;
  }
  for (Index first = whole; first < size; first += width) {
    for (Index i = 0; i < min(width, size - first); ++i) {
      low[i] = min<double>(values[first + i], low[i]);
      high[i] = max<double>(values[first + i], high[i]);
    }
  }
}

template <class T>
GAUSSIB_STEP void add_powers(const double* sample, double origin, double unit,
                             outlier_rule::PowerSums<T>& sums) {
  const T d = (load_as<T>(sample) - load_as<T>(sample - 1)) * unit;
  const T u = (load_as<T>(sample) - origin) * unit;
  const T d2 = d * d;
  const T u2 = u * u;
  sums.moves += d == 0 ? T{} : splat<T>(1);
  sums.least_d2 = min(sums.least_d2, d == 0 ? splat<T>(1) : d2);
  sums.d2 += d2;
  sums.d4 += d2 * d2;
  sums.u1 += u;
  sums.u2 += u2;
  sums.u3 += u2 * u;
  sums.u4 += u2 * u2;
}

/// Of samples whose range is 1 / `unit`.
inline outlier_rule::PowerSums<double> sum_powers(const double* samples, Index count, double unit) {
  outlier_rule::PowerSums<Lanes> lanes{{}, splat(1.0), {}, {}, {}, {}, {}, {}};
  Index i = 1;
  for (; i + kWidth <= count; i += kWidth) add_powers(samples + i, samples[0], unit, lanes);
  outlier_rule::PowerSums<double> sums{sum(lanes.moves), 1.0,           sum(lanes.d2),
                                       sum(lanes.d4),    sum(lanes.u1), sum(lanes.u2),
                                       sum(lanes.u3),    sum(lanes.u4)};
  for (Index c = 0; c < kWidth; ++c) sums.least_d2 = min(sums.least_d2, lanes.least_d2[c]);
  for (; i < count; ++i) add_powers(samples + i, samples[0], unit, sums);
  return sums;
}
