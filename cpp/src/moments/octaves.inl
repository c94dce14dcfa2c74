// The inner loop of Octaves.

/// Row i of `sums` becomes that of rows 2 i and 2 i + 1.
inline void add_neighbours(const double* __restrict rows, Index channels, Index pairs,
                           double* __restrict sums) {
  if (channels == 1) {
    for (Index i = 0; i < pairs; ++i) sums[i] = rows[2 * i] + rows[2 * i + 1];
    return;
  }
  for (Index i = 0; i < pairs; ++i, rows += 2 * channels, sums += channels) {
    for (Index c = 0; c < channels; ++c) sums[c] = rows[c] + rows[channels + c];
  }
}
