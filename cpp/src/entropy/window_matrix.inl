// The adjoint of a bank of finite impulse response filters, one time step per lane.

/// out[age * out_stride] += Σ weights[t] newest[t - age], for age < Ages and t < count.
template <Index Ages>
void correlate_ages(const double* newest, const double* weights, Index count, double* out,
                    Index out_stride) {
  Lanes total[Ages] = {};
  for (Index t = 0; t < count; t += kWidth) {
    const Lanes weight = load(weights + t);
    GAUSSIB_UNROLL
    for (Index age = 0; age < Ages; ++age) total[age] += weight * load(newest + t - age);
  }
  GAUSSIB_UNROLL
  for (Index age = 0; age < Ages; ++age) out[age * out_stride] += sum(total[age]);
}

/// out[age * channels + channel] += Σ weights[t] signal(t + taps - 1 - age, channel), for channels
/// that are `stride` apart. `count` is a multiple of the lanes.
inline void correlate_windows(const double* signal, Index stride, Index channels, Index taps,
                              const double* weights, Index count, double* out) {
  for (Index channel = 0; channel < channels; ++channel) {
    const double* newest = signal + channel * stride + taps - 1;
    Index age = 0;
    for (; age + 8 <= taps; age += 8) {
      correlate_ages<8>(newest - age, weights, count, out + age * channels + channel, channels);
    }
    for (; age + 4 <= taps; age += 4) {
      correlate_ages<4>(newest - age, weights, count, out + age * channels + channel, channels);
    }
    for (; age < taps; ++age) {
      out[age * channels + channel] += dot(weights, newest - age, count);
    }
  }
}
