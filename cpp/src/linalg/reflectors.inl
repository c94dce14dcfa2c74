// Householder reflectors applied to a panel of columns, one column per lane.

inline constexpr Index kPanelVectors = linalg::kPanelColumns / simd::kMaxWidth;
inline constexpr Index kPanelWidth = kPanelVectors * kWidth;

/// weight = vᵀ rows, for rows of Vectors Lanes each.
template <Index Vectors>
GAUSSIB_STEP void project_rows(const linalg::Reflection& h, const Lanes* rows, Lanes* weight) {
  GAUSSIB_UNROLL
  for (Index c = 0; c < Vectors; ++c) weight[c] = rows[c];
  for (Index i = 1; i < h.size; ++i) {
    GAUSSIB_UNROLL
    for (Index c = 0; c < Vectors; ++c) weight[c] += h.vector[i] * rows[i * Vectors + c];
  }
}

/// One row of a reflection, which is also added to the next reflection's weight.
template <Index Vectors>
GAUSSIB_STEP void reflect_row(Lanes* row, double entry, const Lanes* weight, double next_entry,
                              Lanes* next_weight) {
  GAUSSIB_UNROLL
  for (Index c = 0; c < Vectors; ++c) {
    const Lanes reflected = row[c] - entry * weight[c];
    row[c] = reflected;
    next_weight[c] += next_entry * reflected;
  }
}

/// Most steps start one row above the step before, and then one pass finishes that step and finds
/// the weight of this one.
template <Index Vectors>
GAUSSIB_STEP void reflect_rows(const linalg::Reflection* steps, Index count, Lanes* panel) {
  Lanes next_weight[Vectors] = {};
  bool chained = false;
  for (const linalg::Reflection* step = steps; step != steps + count; ++step) {
    const linalg::Reflection h = *step;
    Lanes* rows = panel + h.first_row * Vectors;
    if (!chained) project_rows<Vectors>(h, rows, next_weight);
    chained = step + 1 != steps + count && step[1].first_row == h.first_row - 1 &&
              step[1].size <= h.size + 1;
    const Index shared = chained ? step[1].size - 1 : 0;
    const double* next = chained ? step[1].vector + 1 : nullptr;
    Lanes weight[Vectors];
    GAUSSIB_UNROLL
    for (Index c = 0; c < Vectors; ++c) {
      weight[c] = h.tau * next_weight[c];
      next_weight[c] = chained ? rows[c - Vectors] : Lanes{};
    }
    reflect_row<Vectors>(rows, 1, weight, shared > 0 ? next[0] : 0, next_weight);
    for (Index i = 1; i < shared; ++i) {
      reflect_row<Vectors>(rows + i * Vectors, h.vector[i], weight, next[i], next_weight);
    }
    for (Index i = max<Index>(shared, 1); i < h.size; ++i) {
      reflect_row<Vectors>(rows + i * Vectors, h.vector[i], weight, 0, next_weight);
    }
  }
}

template <Index Vectors>
void reflect_panel(const linalg::Reflection* steps, Index count, Grid<double> target, Index rows,
                   Index cols, double* work) {
  constexpr Index kRowLength = Vectors * kWidth;
  for (Index i = 0; i < rows; ++i) {
    for (Index c = 0; c < kRowLength; ++c) work[i * kRowLength + c] = c < cols ? target(i, c) : 0;
  }
  reflect_rows<Vectors>(steps, count, reinterpret_cast<Lanes*>(work));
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
