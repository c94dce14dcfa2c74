// Back substitution in a complex triangular system, one frequency per lane.

struct ComplexLanes {
  Lanes re;
  Lanes im;
};

/// Σ weights[j * stride] x[j] over j in [begin, end). x holds each entry's two parts in turn.
GAUSSIB_STEP ComplexLanes combine(const std::complex<double>* weights, Index stride,
                                  const double* x, Index begin, Index end) {
  ComplexLanes total{};
  for (Index j = begin; j < end; ++j) {
    const std::complex<double>& w = weights[j * stride];
    const Lanes re = load(x + 2 * j * kWidth);
    const Lanes im = load(x + (2 * j + 1) * kWidth);
    total.re += w.real() * re - w.imag() * im;
    total.im += w.real() * im + w.imag() * re;
  }
  return total;
}

/// out = axes (I - z triangle)⁻¹ drive, row after row, for z = exp(-2πi f) at each frequency.
/// `work` has room for 2 states kMaxWidth numbers.
inline void respond(const recursive::SchurFilter& filter, const double* frequencies, Index count,
                    double* work, std::complex<double>* out) {
  constexpr double kTurn = 6.283185307179586;
  const Index k = filter.states;
  for (Index first = 0; first < count; first += kWidth) {
    const Index lanes = min(kWidth, count - first);
    ComplexLanes z{};
    for (Index c = 0; c < lanes; ++c) {
      const double angle = -kTurn * (frequencies[first + c] - std::rint(frequencies[first + c]));
      z.re[c] = std::cos(angle);
      z.im[c] = std::sin(angle);
    }
    for (Index channel = 0; channel < filter.channels; ++channel) {
      for (Index i = k; i-- > 0;) {
        const ComplexLanes fed = combine(filter.triangle + i, k, work, i + 1, k);
        const std::complex<double>& pole = filter.triangle[i + i * k];
        const std::complex<double>& drive = filter.drive[i + channel * k];
        const ComplexLanes above{drive.real() + z.re * fed.re - z.im * fed.im,
                                 drive.imag() + z.re * fed.im + z.im * fed.re};
        const ComplexLanes below{1 - pole.real() * z.re + pole.imag() * z.im,
                                 -pole.real() * z.im - pole.imag() * z.re};
        const Lanes scale = 1 / (below.re * below.re + below.im * below.im);
        store(work + 2 * i * kWidth, (above.re * below.re + above.im * below.im) * scale);
        store(work + (2 * i + 1) * kWidth, (above.im * below.re - above.re * below.im) * scale);
      }
      for (Index i = 0; i < k; ++i) {
        const ComplexLanes value = combine(filter.axes + i, k, work, 0, k);
        for (Index c = 0; c < lanes; ++c) {
          out[((first + c) * k + i) * filter.channels + channel] = {value.re[c], value.im[c]};
        }
      }
    }
  }
}
