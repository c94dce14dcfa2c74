// log(1 + x) and exp(x) - 1 for x >= 0, infinity included, to a few units in the last place.

GAUSSIB_STEP double log1p(double x) { return std::log1p(x); }
GAUSSIB_STEP double expm1(double x) { return std::expm1(x); }

// Adding this to a small integer leaves the integer in the low bits of the sum.
inline constexpr double kIntegerShift = 0x1p52;

inline Lanes log1p(Lanes x) {
  // 1 + x = 2^k m with m within a factor sqrt(2) of 1, and log m = 2 atanh((m - 1) / (m + 1)).
  const Lanes whole = 1 + x;
  const Bits k = (bits_of(whole) - bits_of(splat(0.70710678118654752))) >> 52;
  const Lanes excess = x < 0.4 ? x : from_bits(bits_of(whole) - (k << 52)) - 1;
  const Lanes s = excess / (2 + excess);
  const Lanes s2 = s * s;
  Lanes series = splat(2.0 / 21);
  GAUSSIB_UNROLL
  for (int odd = 19; odd > 1; odd -= 2) series = series * s2 + 2.0 / odd;
  const Lanes exponent = from_bits(k | bits_of(splat(kIntegerShift))) - kIntegerShift;
  return x < kInfinity ? exponent * kLn2 + (2 * s + s * s2 * series) : x;
}

inline Lanes expm1(Lanes x) {
  // x = k ln 2 + r, with ln 2 in two parts so that k times the first is exact.
  constexpr double kLn2High = 0x1.62e42feep-1;
  constexpr double kLn2Low = 0x1.a39ef35793c76p-33;
  constexpr double kOverflow = 709.4;
  const Lanes shifted = x * (1 / kLn2) + kIntegerShift;
  const Lanes k = shifted - kIntegerShift;
  const Lanes r = (x - k * kLn2High) - k * kLn2Low;
  Lanes series{};
  GAUSSIB_UNROLL
  for (int order = 14; order > 0; --order) series = (1 + series) * (r * (1.0 / order));
  const Lanes power = from_bits((bits_of(shifted) + 1023) << 52);
  return x > kOverflow ? splat(kInfinity) : power * series + (power - 1);
}
