// Per-channel work on row-major samples. `period` is a multiple of the channels and of the lanes,
// so that each lane of a period stays with one channel. Arrays are padded to whole periods.

/// samples -= level, and a gap becomes 0.
inline void centre_samples(double* samples, Index size, const double* level, Index period) {
  for (Index first = 0; first < size; first += period) {
    for (Index i = 0; i < period; i += kWidth) {
      const Lanes value = load(samples + first + i) - load(level + i);
      store(samples + first + i, abs(value) < kInfinity ? value : Lanes{});
    }
  }
}

/// changes += weight (tail² - head²)
inline void tally_changes(const double* head, const double* tail, Index size, double weight,
                          double* changes) {
  for (Index i = 0; i < size; i += kWidth) {
    const Lanes first = load(head + i);
    const Lanes last = load(tail + i);
    store(changes + i, load(changes + i) + weight * (last * last - first * first));
  }
}

/// sums += weight Σ of the first `size` samples.
inline void tally_samples(const double* samples, Index size, double weight, Index period,
                          double* sums) {
  for (Index i = 0; i < period; i += kWidth) {
    Lanes total{};
    Index at = i;
    for (; at + kWidth <= size; at += period) total += load(samples + at);
    if (at < size) {
      const Lanes place = lane_numbers() + static_cast<double>(at);
      total += place < static_cast<double>(size) ? load(samples + at) : Lanes{};
    }
    store(sums + i, load(sums + i) + weight * total);
  }
}
