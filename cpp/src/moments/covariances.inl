// The inner loop of WindowCovariances.

/// out = scale (products - root roots), for `steps` samples whose slots lie `step` apart.
inline void centre_products(const double* products, const double* roots, double root, double scale,
                            Index channels, Index step, Index steps, double* __restrict out) {
  const auto centred = [&](Index slot) { return scale * (products[slot] - roots[slot] * root); };
  if (step == channels) {
    for (Index i = 0; i < steps * channels; ++i) out[i] = centred(i);
  } else if (step == -1) {
    for (Index i = 0; i < steps; ++i) out[i] = centred(-i);
  } else {
    for (Index i = 0; i < steps; ++i) {
      for (Index c = 0; c < channels; ++c) out[i * channels + c] = centred(i * step + c);
    }
  }
}
