#include "moments/archive.hpp"

#include <algorithm>

#include "runtime/errors.hpp"

namespace gaussib {

void Archive::samples(std::string_view name, double* values, Index size) {
  std::vector<double>& array = arrays_[std::string(name)];
  if (!is_reading_) {
    array.insert(array.end(), values, values + size);
    return;
  }
  Index& taken = taken_[std::string(name)];
  if (size > static_cast<Index>(array.size()) - taken) refuse("the stored ", name, " end too soon");
  std::copy_n(array.begin() + taken, size, values);
  taken += size;
}

void Archive::numbers(std::string_view name, double* values, Index size) {
  samples(name, values, size);
  if (is_reading_ && !ConstVectorMap(values, size).allFinite()) {
    refuse(name, " holds NaN or infinity");
  }
}

void Archive::count(std::string_view name, Index& value, Index lowest, Index highest) {
  auto stored = static_cast<double>(value);
  number(name, stored);
  if (stored < static_cast<double>(lowest) || stored > static_cast<double>(highest)) {
    refuse("the stored moments are damaged: found ", stored, " in ", name);
  }
  if (is_reading_) value = static_cast<Index>(stored);
}

Index Archive::counted(std::string_view name, Index value, Index highest) {
  count(name, value, 0, highest);
  return value;
}

void Archive::require_spent() const {
  for (const auto& [name, array] : arrays_) {
    const auto taken = taken_.find(name);
    if (static_cast<Index>(array.size()) > (taken == taken_.end() ? 0 : taken->second)) {
      refuse("the stored moments are damaged: ", name, " holds more numbers than they use");
    }
  }
}

}  // namespace gaussib
