// A bank of finite impulse response filters over many channels, one time step per lane.

/// out[t * out_stride + f] for f < Filters and t < count, from channels that are `stride` apart.
template <Index Filters>
void filter_group(const double* signal, Index stride, Index channels, Index taps,
                  const double* filters, Index count, double* out, Index out_stride) {
  constexpr Index kVectors = linalg::kFirBlock / simd::kMaxWidth;
  for (Index first = 0; first < count; first += kVectors * kWidth) {
    Lanes total[Filters][kVectors] = {};
    for (Index channel = 0; channel < channels; ++channel) {
      const double* newest = signal + channel * stride + first + taps - 1;
      for (Index age = 0; age < taps; ++age) {
        const double* weights = filters + age * channels + channel;
        GAUSSIB_UNROLL
        for (Index v = 0; v < kVectors; ++v) {
          const Lanes samples = load(newest - age + v * kWidth);
          GAUSSIB_UNROLL
          for (Index f = 0; f < Filters; ++f) total[f][v] += weights[f * taps * channels] * samples;
        }
      }
    }
    alignas(64) double block[Filters][kVectors * kWidth];
    std::memcpy(block, total, sizeof block);
    for (Index t = 0; t < min(kVectors * kWidth, count - first); ++t) {
      for (Index f = 0; f < Filters; ++f) out[(first + t) * out_stride + f] = block[f][t];
    }
  }
}

/// out(f, t) = Σ filters(age * channels + channel, f) signal(t + taps - 1 - age, channel).
/// Each channel must be readable for round_up(count, kFirBlock) + taps - 1 samples.
inline void filter_bank(const double* signal, Index stride, Index channels, Index taps,
                        const double* filters, Index filter_count, Index count, double* out) {
  constexpr Index kTogether = kWidth == 8 ? 4 : 2;
  Index f = 0;
  for (; f + kTogether <= filter_count; f += kTogether) {
    filter_group<kTogether>(signal, stride, channels, taps, filters + f * taps * channels, count,
                            out + f, filter_count);
  }
  for (; f < filter_count; ++f) {
    filter_group<1>(signal, stride, channels, taps, filters + f * taps * channels, count, out + f,
                    filter_count);
  }
}
