// Arithmetic, comparisons and `mask ? a : b` work on Lanes as on double, and so does each function
// here, so one template serves one problem or one problem per lane.

inline constexpr Index kWidth = GAUSSIB_WIDTH;

using Lanes = double __attribute__((vector_size(8 * GAUSSIB_WIDTH)));
using Bits = std::uint64_t __attribute__((vector_size(8 * GAUSSIB_WIDTH)));
using Mask = decltype(Lanes{} < Lanes{});

template <class T>
inline constexpr Index kLanesOf = sizeof(T) / sizeof(double);

template <class T = Lanes>
GAUSSIB_STEP T splat(double value) {
  return value - T{};
}

GAUSSIB_STEP Lanes load(const double* from) {
  Lanes value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

GAUSSIB_STEP void store(double* to, Lanes value) { std::memcpy(to, &value, sizeof value); }

/// from[c][key] for an array, or from[c]->*key for a struct, in lane c.
template <class T = Lanes, class Item, class Key>
GAUSSIB_STEP T gather(const Item* const* from, Key key) {
  double values[kLanesOf<T>];
  GAUSSIB_UNROLL
  for (Index c = 0; c < kLanesOf<T>; ++c) {
    if constexpr (std::is_class_v<Item>) {
      values[c] = from[c]->*key;
    } else {
      values[c] = from[c][key];
    }
  }
  // Built in registers: a wide load of narrow stores would stall.
  if constexpr (kLanesOf<T> == 1) {
    return values[0];
  } else if constexpr (kLanesOf<T> == 2) {
    return T{values[0], values[1]};
  } else if constexpr (kLanesOf<T> == 4) {
    return T{values[0], values[1], values[2], values[3]};
  } else {
    return T{values[0], values[1], values[2], values[3],
             values[4], values[5], values[6], values[7]};
  }
}

GAUSSIB_STEP Bits bits_of(Lanes value) { return reinterpret_cast<Bits>(value); }
GAUSSIB_STEP Lanes from_bits(Bits bits) { return reinterpret_cast<Lanes>(bits); }

/// 0, 1, 2, ...
GAUSSIB_STEP Lanes lane_numbers() {
  static constexpr std::array<double, simd::kMaxWidth> kNumbers = {0, 1, 2, 3, 4, 5, 6, 7};
  return load(kNumbers.data());
}

GAUSSIB_STEP double lane(double value, Index /*which*/) { return value; }
GAUSSIB_STEP double lane(Lanes value, Index which) { return value[which]; }

GAUSSIB_STEP double abs(double value) { return std::abs(value); }
GAUSSIB_STEP Lanes abs(Lanes value) { return from_bits(bits_of(value) << 1 >> 1); }

template <class T>
GAUSSIB_STEP T max(T a, T b) {
  return a > b ? a : b;
}

template <class T>
GAUSSIB_STEP T min(T a, T b) {
  return a < b ? a : b;
}

GAUSSIB_STEP double sqrt(double value) {
#ifdef __x86_64__
  const __m128d both = {value, value};  // std::sqrt would also test for a negative, to set errno.
  return _mm_sqrt_pd(both)[0];
#else
  return std::sqrt(value);
#endif
}

GAUSSIB_STEP Lanes sqrt(Lanes value) {
#if GAUSSIB_WIDTH == 8
  return _mm512_maskz_sqrt_pd(0xFF, value);
#elif GAUSSIB_WIDTH == 4
  return _mm256_sqrt_pd(value);
#elif defined(__x86_64__)
  return _mm_sqrt_pd(value);
#elif defined(__aarch64__)
  return vsqrtq_f64(value);
#else
  return Lanes{std::sqrt(value[0]), std::sqrt(value[1])};
#endif
}

GAUSSIB_STEP bool any(bool mask) { return mask; }
GAUSSIB_STEP bool any(Mask mask) {
#if GAUSSIB_WIDTH == 8
  return _mm512_movepi64_mask(reinterpret_cast<__m512i>(mask)) != 0;
#elif GAUSSIB_WIDTH == 4
  return _mm256_movemask_pd(reinterpret_cast<__m256d>(mask)) != 0;
#else
  return (mask[0] | mask[1]) != 0;
#endif
}

/// The sum over the lanes.
GAUSSIB_STEP double sum(Lanes value) {
  using Pair = double __attribute__((vector_size(16)));
  Pair total = {value[0], value[1]};
  GAUSSIB_UNROLL
  for (Index i = 2; i < kWidth; i += 2) total += Pair{value[i], value[i + 1]};
  return total[0] + total[1];
}

inline double dot(const double* a, const double* b, Index size) {
  Lanes even{};
  Lanes odd{};
  Index i = 0;
  for (; i + 2 * kWidth <= size; i += 2 * kWidth) {
    even += load(a + i) * load(b + i);
    odd += load(a + i + kWidth) * load(b + i + kWidth);
  }
  if (i + kWidth <= size) {
    even += load(a + i) * load(b + i);
    i += kWidth;
  }
  double total = sum(even + odd);
  for (; i < size; ++i) total += a[i] * b[i];
  return total;
}

/// y += factor * x
inline void add_scaled(double factor, const double* x, double* y, Index size) {
  const Index whole = size / kWidth * kWidth;
  for (Index i = 0; i < whole; i += kWidth) store(y + i, load(y + i) + factor * load(x + i));
  for (Index i = whole; i < size; ++i) y[i] += factor * x[i];
}

/// A column-major matrix of doubles or of Lanes.
template <class T>
struct Grid {
  T* data;
  Index stride;

  GAUSSIB_STEP T& operator()(Index row, Index col) const { return data[row + col * stride]; }
  GAUSSIB_STEP Grid from(Index row, Index col) const { return {&(*this)(row, col), stride}; }
};
