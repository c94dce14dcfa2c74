// The passes over the points and over the grid of blurred_entropy.hpp.

/// low[d] and high[d] take in coordinate d of `count` points. NaN and infinity make `high` NaN.
template <Index K>
void widen_range(const double* points, Index count, double* low, double* high) {
  Lanes lows[K];
  Lanes highs[K];
  Lanes poison{};
  for (Index v = 0; v < K; ++v) {
    lows[v] = splat(kInfinity);
    highs[v] = splat(-kInfinity);
  }
  const Index whole = count / kWidth * kWidth * K;
  for (Index i = 0; i < whole; i += K * kWidth) {
    GAUSSIB_UNROLL
    for (Index v = 0; v < K; ++v) {
      const Lanes value = load(points + i + v * kWidth);
      lows[v] = min(lows[v], value);
      highs[v] = max(highs[v], value);
      poison += 0 * value;
    }
  }
  for (Index i = 0; i < K * kWidth; ++i) {
    low[i % K] = min(low[i % K], lows[i / kWidth][i % kWidth]);
    high[i % K] = max(high[i % K], highs[i / kWidth][i % kWidth]);
  }
  for (Index i = whole; i < count * K; ++i) {
    low[i % K] = min(low[i % K], points[i]);
    high[i % K] = max(high[i % K], points[i]);
    poison += 0 * points[i];
  }
  high[0] += sum(poison);
}

/// The cubic B-spline's weights on the four cells around a point, and their slopes, for a block of
/// points. Entry i K + d belongs to coordinate d of point i.
template <Index K>
struct SplineBlock {
  static constexpr Index kPoints = 64;
  alignas(64) double weights[4][kPoints * K];
  alignas(64) double slopes[4][kPoints * K];
  Index corners[kPoints];

  GAUSSIB_STEP void place(const detail::EntropyGrid& grid, const double* points, Index count) {
    alignas(64) double padded[kPoints * K];
    if (count < kPoints) {
      for (Index i = 0; i < kPoints * K; ++i) padded[i] = i < count * K ? points[i] : 0;
      points = padded;
    }
    constexpr double kRounder = 0x1.8p52;  // Adding it leaves the nearest integer in the low bits.
    std::uint64_t cells[kPoints * K];
    for (Index i = 0; i < kPoints * K; i += kWidth) {
      const Lanes position = load(points + i) * (1 / grid.step);
      const Lanes shifted = (position - 0.5) + kRounder;
      const Bits cell = bits_of(shifted) - bits_of(splat(kRounder));
      std::memcpy(cells + i, &cell, sizeof cell);
      const Lanes f = position - (shifted - kRounder);
      const Lanes g = 1 - f;
      store(weights[0] + i, g * g * g * (1.0 / 6));
      store(weights[1] + i, 2.0 / 3 + f * f * (0.5 * f - 1));
      store(weights[2] + i, 2.0 / 3 + g * g * (0.5 * g - 1));
      store(weights[3] + i, f * f * f * (1.0 / 6));
      store(slopes[0] + i, -0.5 * g * g);
      store(slopes[1] + i, f * (1.5 * f - 2));
      store(slopes[2] + i, g * (2 - 1.5 * g));
      store(slopes[3] + i, 0.5 * f * f);
    }
    for (Index i = 0; i < kPoints; ++i) {
      corners[i] = static_cast<Index>(cells[i * K]) - 1 - grid.first[0];
      GAUSSIB_UNROLL
      for (Index d = 1; d < K; ++d) {
        corners[i] += (static_cast<Index>(cells[i * K + d]) - 1 - grid.first[d]) * grid.strides[d];
      }
    }
  }

  /// Adds `mass` times the weights of point i along axes D and below.
  template <Index D>
  GAUSSIB_STEP void spread(const detail::EntropyGrid& grid, Index i, double mass,
                           double* cells) const {
    GAUSSIB_UNROLL
    for (Index j = 0; j < 4; ++j) {
      if constexpr (D == 0) {
        cells[j] += mass * weights[j][i * K];
      } else {
        spread<D - 1>(grid, i, mass * weights[j][i * K + D], cells + j * grid.strides[D]);
      }
    }
  }

  /// The spline through `cells` at point i along axes D and below, and its D + 1 derivatives.
  template <Index D>
  GAUSSIB_STEP double interpolate(const detail::EntropyGrid& grid, Index i, const double* cells,
                                  double* derivatives) const {
    double value = 0;
    for (Index d = 0; d <= D; ++d) derivatives[d] = 0;
    GAUSSIB_UNROLL
    for (Index j = 0; j < 4; ++j) {
      double inner = 0;
      if constexpr (D == 0) {
        inner = cells[j];
      } else {
        double below[D];
        inner = interpolate<D - 1>(grid, i, cells + j * grid.strides[D], below);
        for (Index d = 0; d < D; ++d) derivatives[d] += weights[j][i * K + D] * below[d];
      }
      value += weights[j][i * K + D] * inner;
      derivatives[D] += slopes[j][i * K + D] * inner;
    }
    return value;
  }
};

/// Adds a unit of mass to `cells` for each point.
template <Index K>
void bin_points(const detail::EntropyGrid& grid, const double* points, Index count, double* cells) {
  SplineBlock<K> block;
  for (Index first = 0; first < count; first += block.kPoints) {
    const Index size = min(block.kPoints, count - first);
    block.place(grid, points + first * K, size);
    for (Index i = 0; i < size; ++i) {
      block.template spread<K - 1>(grid, i, 1, cells + block.corners[i]);
    }
  }
}

/// Overwrites each point with `scale` times the gradient there of the spline through `cells`.
template <Index K>
void slopes_at_points(const detail::EntropyGrid& grid, const double* cells, double scale,
                      double* points, Index count) {
  SplineBlock<K> block;
  for (Index first = 0; first < count; first += block.kPoints) {
    const Index size = min(block.kPoints, count - first);
    block.place(grid, points + first * K, size);
    for (Index i = 0; i < size; ++i) {
      double derivatives[K];
      block.template interpolate<K - 1>(grid, i, cells + block.corners[i], derivatives);
      for (Index d = 0; d < K; ++d) points[(first + i) * K + d] = scale * derivatives[d];
    }
  }
}

/// out[i] = Σ kernel[|j|] in[i + j stride] over |j| <= reach. `count` is a multiple of kGridBlock.
inline void blur_cells(const double* in, Index stride, const double* kernel, Index reach,
                       Index count, double* out) {
  constexpr Index kVectors = detail::kGridBlock / simd::kMaxWidth;
  for (Index i = 0; i < count; i += kVectors * kWidth) {
    Lanes total[kVectors] = {};
    for (Index j = -reach; j <= reach; ++j) {
      const double weight = kernel[j < 0 ? -j : j];
      GAUSSIB_UNROLL
      for (Index v = 0; v < kVectors; ++v) {
        total[v] += weight * load(in + i + j * stride + v * kWidth);
      }
    }
    std::memcpy(out + i, total, sizeof total);
  }
}

/// Overwrites each mass m with log(1 + m / floor), and returns the sum of m times that.
inline double log_cells(double* cells, Index count, double floor) {
  Lanes total{};
  for (Index i = 0; i < count; i += kWidth) {
    const Lanes mass = load(cells + i);
    if (!any(mass != 0)) continue;
    const Lanes logarithm = log1p(max(mass, Lanes{}) * (1 / floor));
    total += mass * logarithm;
    store(cells + i, logarithm);
  }
  return sum(total);
}
