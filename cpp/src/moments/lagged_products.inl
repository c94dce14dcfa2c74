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

/// sums += weight Σ of the first `summed` samples; peaks = the largest magnitudes of all `size`.
inline void tally_samples(const double* samples, Index summed, Index size, double weight,
                          Index period, double* sums, double* peaks) {
  for (Index i = 0; i < period; i += kWidth) {
    Lanes total{};
    Lanes peak = load(peaks + i);
    Index at = i;
    for (; at + kWidth <= summed; at += period) {
      total += load(samples + at);
      peak = max(peak, abs(load(samples + at)));
    }
    for (; at < size; at += period) {
      const Lanes place = lane_numbers() + static_cast<double>(at);
      total += place < static_cast<double>(summed) ? load(samples + at) : Lanes{};
      peak = max(peak, place < static_cast<double>(size) ? abs(load(samples + at)) : Lanes{});
    }
    store(sums + i, load(sums + i) + weight * total);
    store(peaks + i, peak);
  }
}
