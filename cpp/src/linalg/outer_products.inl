// A tile of the result stays in registers while the vectors stream past.

template <bool Packed, Index Vectors, Index Columns>
void add_outer_tile(const linalg::OuterProducts& job, Index row, Index col) {
  Lanes total[Columns][Vectors] = {};
  const double* a = job.a.data + row;
  const Index gap = Packed ? 1 : job.b.gap;
  const double* b = job.b.data + col * gap;
  for (Index t = 0; t < job.count; ++t, a += job.a.step, b += job.b.step) {
    if (Packed) __builtin_prefetch(b + 5 * Columns);  // for a tile further right
    Lanes part[Vectors];
    GAUSSIB_UNROLL
    for (Index v = 0; v < Vectors; ++v) part[v] = load(a + v * kWidth);
    GAUSSIB_UNROLL
    for (Index c = 0; c < Columns; ++c) {
      GAUSSIB_UNROLL
      for (Index v = 0; v < Vectors; ++v) total[c][v] += b[c * gap] * part[v];
    }
  }
  const double scale = job.scale;
  const Index stride = job.out_stride;
  double* out = job.out + col * stride + row;
  GAUSSIB_UNROLL
  for (Index c = 0; c < Columns; ++c, out += stride) {
    GAUSSIB_UNROLL
    for (Index v = 0; v < Vectors; ++v) {
      store(out + v * kWidth, load(out + v * kWidth) + scale * total[c][v]);
    }
  }
}

/// The rows from `row` down, of `Columns` columns.
template <bool Packed, Index Vectors, Index Columns>
void add_outer_rows(const linalg::OuterProducts& job, Index row, Index col) {
  for (; row + (Vectors - 1) * kWidth < job.a.size; row += Vectors * kWidth) {
    add_outer_tile<Packed, Vectors, Columns>(job, row, col);
  }
  if constexpr (Vectors > 1) add_outer_rows<Packed, (Vectors + 1) / 2, Columns>(job, row, col);
}

/// The columns from `col` on.
template <bool Packed, Index Columns>
void add_outer_columns(const linalg::OuterProducts& job, Index col) {
  constexpr Index kAccumulators = kWidth == 8 ? 24 : 12;
  constexpr Index kVectors = Columns == 1 ? 8 : kAccumulators / (Columns == 2 ? 3 : Columns);
  for (; col + Columns <= job.b.size; col += Columns) {
    add_outer_rows<Packed, kVectors, Columns>(job, job.lower ? col / kWidth * kWidth : 0, col);
  }
  if constexpr (Columns > 1) add_outer_columns<Packed, Columns / 2>(job, col);
}

/// The entries of each a[t] are adjacent, and if `Packed`, so are those of each b[t].
template <bool Packed = true>
void add_outer_products(const linalg::OuterProducts& job) {
  add_outer_columns<Packed, kWidth == 8 ? 8 : 4>(job, 0);
}
