#include "dense/tolerance.hpp"

namespace gaussib {

double apparent_precision(std::initializer_list<const StridedMap*> matrices) {
  constexpr std::uint64_t kBeyondFloat = (std::uint64_t{1} << 29) - 1;
  constexpr std::uint64_t kLastFloatDigits = std::uint64_t{0xFF} << 29;
  double first_long = 0;
  bool second_long = false;
  for (const StridedMap* matrix : matrices) {
    for (const double entry : matrix->reshaped()) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, &entry, sizeof bits);
      if ((bits & kBeyondFloat) != 0) return kEpsilon;
      const bool is_count = std::abs(entry) < 0x1p24 && entry == std::trunc(entry);
      if ((bits & kLastFloatDigits) == 0 || is_count) continue;
      if (first_long == 0) first_long = entry;
      second_long = second_long || entry != first_long;
    }
  }
  return second_long ? kFloatEpsilon : kEpsilon;
}

}  // namespace gaussib
