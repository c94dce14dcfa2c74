// Bulge chasing: one step of the reduction from a band to a tridiagonal matrix.

inline constexpr Index kBandVectors = linalg::kBandwidth / kWidth;

/// a = H a H on the lower triangle of a square block of the bandwidth's size.
inline void reflect_diagonal_block(Grid<double> a, const double* v, double tau) {
  constexpr Index kSize = linalg::kBandwidth;
  alignas(64) double y[kSize] = {};
  alignas(64) double across[kSize];
  for (Index j = 0; j < kSize; ++j) {
    const Index top = j / kWidth * kWidth;
    const Lanes row = lane_numbers() + static_cast<double>(top - j);
    const Lanes head = load(&a(top, j));
    const double v_j = v[j];
    store(y + top, load(y + top) + (row > 0 ? head : Lanes{}) * v_j);
    Lanes total = (row >= 0 ? head : Lanes{}) * load(v + top);
    for (Index i = top + kWidth; i < kSize; i += kWidth) {
      const Lanes entry = load(&a(i, j));
      store(y + i, load(y + i) + entry * v_j);
      total += entry * load(v + i);
    }
    across[j] = sum(total);
  }
  add_scaled(1, across, y, kSize);
  finish_two_sided(v, tau, y, kSize);
  for (Index j = 0; j < kSize; ++j) {
    const Index top = j / kWidth * kWidth;
    const double v_j = v[j];
    const double y_j = y[j];
    for (Index i = top; i < kSize; i += kWidth) {
      const Lanes before = load(&a(i, j));
      const Lanes after = before - load(v + i) * y_j - load(y + i) * v_j;
      store(&a(i, j), lane_numbers() >= static_cast<double>(j - i) ? after : before);
    }
  }
}

/// Makes the reflector that clears a column below its first entry.
inline double clear_column(double* column, double* v) {
  const double tau = extract_reflector(column, linalg::kBandwidth, v);
  for (Index i = 1; i < linalg::kBandwidth; ++i) column[i] = 0;
  return tau;
}

/// a = G a H on the block below the diagonal one, where G, returned in (next, tau), clears the
/// first column of the bulge that H makes.
inline double push_bulge(Grid<double> a, const double* v, double tau, double* next) {
  Lanes product[kBandVectors] = {};
  for (Index j = 0; j < linalg::kBandwidth; ++j) {
    const double weight = tau * v[j];
    GAUSSIB_UNROLL
    for (Index i = 0; i < kBandVectors; ++i) product[i] += load(&a(i * kWidth, j)) * weight;
  }
  GAUSSIB_UNROLL
  for (Index i = 0; i < kBandVectors; ++i) {
    store(&a(i * kWidth, 0), load(&a(i * kWidth, 0)) - product[i]);
  }
  const double next_tau = clear_column(a.data, next);
  for (Index j = 1; j < linalg::kBandwidth; ++j) {
    Lanes column[kBandVectors];
    Lanes total[2] = {};
    GAUSSIB_UNROLL
    for (Index i = 0; i < kBandVectors; ++i) {
      column[i] = load(&a(i * kWidth, j)) - product[i] * v[j];
      total[i % 2] += column[i] * load(next + i * kWidth);
    }
    const double weight = next_tau * sum(total[0] + total[1]);
    GAUSSIB_UNROLL
    for (Index i = 0; i < kBandVectors; ++i) {
      store(&a(i * kWidth, j), column[i] - weight * load(next + i * kWidth));
    }
  }
  return next_tau;
}

/// Makes and applies the reflector v of the rows from `row` on. `previous` is the reflector one
/// block higher in the same sweep, or null if this one starts the sweep.
inline double chase_step(double* band, Index stride, Index row, const linalg::Reflection* previous,
                         double* v) {
  const Grid<double> a{band, stride};
  const double tau = previous == nullptr ? clear_column(&a(row, row - 1), v)
                                         : push_bulge(a.from(row, previous->first_row),
                                                      previous->vector, previous->tau, v);
  reflect_diagonal_block(a.from(row, row), v, tau);
  return tau;
}
