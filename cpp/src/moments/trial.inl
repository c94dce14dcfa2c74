// The search for gaps.

/// Whether no magnitude reaches `limit` or is NaN. In integers, which compilers vectorise: only
/// such a one carries into the sign.
template <class Scalar>
bool all_below(const Scalar* values, Index size, Index step, Scalar limit) {
  using Word = std::conditional_t<sizeof(Scalar) == 4, std::uint32_t, std::uint64_t>;
  constexpr Word kSign = Word{1} << (8 * sizeof(Word) - 1);
  const auto magnitude = [](const Scalar& value) {
    Word bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    return bits & ~kSign;
  };
  const Word room = kSign - magnitude(limit);
  Word carries = 0;
  if (step == 1) {
    for (Index i = 0; i < size; ++i) carries |= magnitude(values[i]) + room;
  } else {
    for (Index i = 0; i < size; ++i) carries |= magnitude(values[i * step]) + room;
  }
  return (carries & kSign) == 0;
}
