// Householder reflectors applied to a panel of columns, one column per lane.

inline constexpr Index kPanelVectors = linalg::kPanelColumns / simd::kMaxWidth;
inline constexpr Index kPanelWidth = kPanelVectors * kWidth;

/// Applies I - tau v vᵀ, with v[0] taken to be 1, to `size` rows of Vectors Lanes each.
template <Index Vectors>
GAUSSIB_STEP void reflect_rows(const double* v, double tau, Index size, Lanes* rows) {
  Lanes weight[Vectors];
  Lanes second[Vectors] = {};  // Two sums per column hide the latency of an addition.
  GAUSSIB_UNROLL
  for (Index c = 0; c < Vectors; ++c) weight[c] = rows[c];
  Index i = 1;
  for (; i + 1 < size; i += 2) {
    GAUSSIB_UNROLL
    for (Index c = 0; c < Vectors; ++c) {
      weight[c] += v[i] * rows[i * Vectors + c];
      second[c] += v[i + 1] * rows[(i + 1) * Vectors + c];
    }
  }
  GAUSSIB_UNROLL
  for (Index c = 0; c < Vectors; ++c) {
    if (i < size) second[c] += v[i] * rows[i * Vectors + c];
    weight[c] = tau * (weight[c] + second[c]);
    rows[c] -= weight[c];
  }
  for (i = 1; i < size; ++i) {
    const double entry = v[i];
    GAUSSIB_UNROLL
    for (Index c = 0; c < Vectors; ++c) rows[i * Vectors + c] -= entry * weight[c];
  }
}

template <Index Vectors>
void reflect_panel(const linalg::Reflection* steps, Index count, Grid<double> target, Index rows,
                   Index cols, double* work) {
  constexpr Index kRowLength = Vectors * kWidth;
  for (Index i = 0; i < rows; ++i) {
    for (Index c = 0; c < kRowLength; ++c) work[i * kRowLength + c] = c < cols ? target(i, c) : 0;
  }
  auto* panel = reinterpret_cast<Lanes*>(work);
  for (const linalg::Reflection* step = steps; step != steps + count; ++step) {
    reflect_rows<Vectors>(step->vector, step->tau, step->size, panel + step->first_row * Vectors);
  }
  for (Index i = 0; i < rows; ++i) {
    for (Index c = 0; c < cols; ++c) target(i, c) = work[i * kRowLength + c];
  }
}

/// Applies the steps, in order, to every column of target. `work`: rows x kPanelColumns, aligned.
inline void reflect_columns(const linalg::Reflection* steps, Index count, double* target,
                            Index stride, Index rows, Index cols, double* work) {
  for (Index first = 0; first < cols; first += kPanelWidth) {
    const Grid<double> panel{target + first * stride, stride};
    const Index width = min(cols - first, kPanelWidth);
    if (width <= kPanelWidth / 2) {
      reflect_panel<kPanelVectors / 2>(steps, count, panel, rows, width, work);
    } else {
      reflect_panel<kPanelVectors>(steps, count, panel, rows, width, work);
    }
  }
}
