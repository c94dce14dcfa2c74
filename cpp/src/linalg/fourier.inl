// Fast Fourier transforms of many channels at once, on doubles or on one signal per lane.
//
// A signal is a polynomial modulo xⁿ - c, which splits into its remainders modulo x^(n/2) ∓ √c.
// Each split has one twiddle factor, and the frequencies are left in the order of that tree.
// An item is (real, imaginary); the channels of one sample are adjacent.

GAUSSIB_STEP Lanes with_pairs_swapped(Lanes z) {
#if GAUSSIB_WIDTH == 8
  return Lanes{z[1], z[0], z[3], z[2], z[5], z[4], z[7], z[6]};
#elif GAUSSIB_WIDTH == 4
  return Lanes{z[1], z[0], z[3], z[2]};
#else
  return Lanes{z[1], z[0]};
#endif
}

template <bool Inverse, class T>
GAUSSIB_STEP void butterflies(T* low, Index items, std::complex<double> root) {
  const double c = root.real();
  const double s = root.imag();
  T* high = low + 2 * items;
  Index i = 0;
  if constexpr (std::is_same_v<T, double>) {
    Lanes signed_s{};
    for (Index j = 0; j < kWidth; ++j) signed_s[j] = (j % 2 == 0) == Inverse ? s : -s;
    for (; i + kWidth <= 2 * items; i += kWidth) {
      const Lanes a = load(low + i);
      const Lanes b = load(high + i);
      const Lanes z = Inverse ? a - b : b;
      const Lanes turned = c * z + signed_s * with_pairs_swapped(z);
      store(low + i, Inverse ? a + b : a + turned);
      store(high + i, Inverse ? turned : a - turned);
    }
  }
  for (; i < 2 * items; i += 2) {
    const T low_re = low[i];
    const T low_im = low[i + 1];
    const T high_re = high[i];
    const T high_im = high[i + 1];
    if constexpr (Inverse) {
      low[i] = low_re + high_re;
      low[i + 1] = low_im + high_im;
      high[i] = c * (low_re - high_re) + s * (low_im - high_im);
      high[i + 1] = c * (low_im - high_im) - s * (low_re - high_re);
    } else {
      const T re = c * high_re - s * high_im;
      const T im = c * high_im + s * high_re;
      low[i] = low_re + re;
      low[i + 1] = low_im + im;
      high[i] = low_re - re;
      high[i + 1] = low_im - im;
    }
  }
}

/// A subtree of one channel, unrolled.
template <bool Inverse, Index Length>
GAUSSIB_STEP void short_fourier(double* data, const std::complex<double>* roots, Index node) {
  if constexpr (Length > 1) {
    if constexpr (!Inverse) butterflies<false>(data, Length / 2, roots[node]);
    short_fourier<Inverse, Length / 2>(data, roots, 2 * node);
    short_fourier<Inverse, Length / 2>(data + Length, roots, 2 * node + 1);
    if constexpr (Inverse) butterflies<true>(data, Length / 2, roots[node]);
  }
}

/// The subtree of `node`, whose √c is roots[node]. The inverse is too large by `length`.
template <bool Inverse, class T>
void fourier(T* data, Index length, Index channels, const std::complex<double>* roots, Index node) {
  if (length < 2) return;
  if constexpr (std::is_same_v<T, double>) {
    if (length == 16 && channels == 1) {
      short_fourier<Inverse, 16>(data, roots, node);
      return;
    }
  }
  const Index half = length / 2 * channels;
  if constexpr (!Inverse) butterflies<false>(data, half, roots[node]);
  if (length == 4) {
    butterflies<Inverse>(data, channels, roots[2 * node]);
    butterflies<Inverse>(data + 2 * half, channels, roots[2 * node + 1]);
  } else {
    fourier<Inverse>(data, length / 2, channels, roots, 2 * node);
    fourier<Inverse>(data + 2 * half, length / 2, channels, roots, 2 * node + 1);
  }
  if constexpr (Inverse) butterflies<true>(data, half, roots[node]);
}

inline void transform_signal(bool inverse, std::complex<double>* signal, Index length,
                             Index channels, const std::complex<double>* roots) {
  const auto transform = inverse ? fourier<true, double> : fourier<false, double>;
  transform(reinterpret_cast<double*>(signal), length, channels, roots, 1);
}

/// out = K in for the real block convolution K of `job`, kWidth columns at a time. A real signal
/// modulo x²ⁿ + 1 is a complex one modulo xⁿ - i, with its second half as the imaginary part.
/// `work` holds 2n Lanes for each channel of both sides.
inline void convolve_columns(const linalg::Convolution& job, const double* in, Index in_stride,
                             double* out, Index out_stride, Index columns, double* work) {
  const Index inputs = job.length * job.in_channels;
  const Index outputs = job.length * job.out_channels;
  Lanes* from = reinterpret_cast<Lanes*>(work);
  Lanes* to = from + 2 * inputs;
  for (Index first = 0; first < columns; first += kWidth) {
    const double* each[kWidth];
    for (Index c = 0; c < kWidth; ++c) each[c] = in + min(first + c, columns - 1) * in_stride;
    for (Index i = 0; i < inputs; ++i) {
      from[2 * i] = i < job.in_rows ? gather(each, i) : Lanes{};
      from[2 * i + 1] = i + inputs < job.in_rows ? gather(each, i + inputs) : Lanes{};
    }
    fourier<false>(from, job.length, job.in_channels, job.roots, 1);
    for (Index f = 0; f < job.length; ++f) {
      const Lanes* x = from + 2 * f * job.in_channels;
      for (Index i = 0; i < job.out_channels; ++i) {
        const std::complex<double>* gain =
            job.gains + f * job.in_channels * job.out_channels + i * job.out_step;
        Lanes parts[4] = {};
        for (Index j = 0; j < job.in_channels; ++j, gain += job.in_step) {
          parts[0] += gain->real() * x[2 * j];
          parts[1] += gain->real() * x[2 * j + 1];
          parts[2] += gain->imag() * x[2 * j];
          parts[3] += gain->imag() * x[2 * j + 1];
        }
        to[2 * (f * job.out_channels + i)] = parts[0] - job.sign * parts[3];
        to[2 * (f * job.out_channels + i) + 1] = parts[1] + job.sign * parts[2];
      }
    }
    fourier<true>(to, job.length, job.out_channels, job.roots, 1);
    constexpr Index kTile = 64;
    const double* values = work + 2 * inputs * kWidth;
    for (Index top = 0; top < job.out_rows; top += kTile) {
      for (Index c = 0; c < min(kWidth, columns - first); ++c) {
        double* column = out + (first + c) * out_stride;
        for (Index i = top; i < min(top + kTile, job.out_rows); ++i) {
          column[i] = values[(i < outputs ? 2 * i : 2 * (i - outputs) + 1) * kWidth + c];
        }
      }
    }
  }
}
