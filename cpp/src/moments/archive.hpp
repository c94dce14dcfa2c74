// Moments as named arrays of numbers, to store them or send them to another process.
// docs/saved-moments.md describes each array.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "runtime/matrix.hpp"

namespace gaussib {

/// One function serves for writing and for reading: each call appends to the array of that name, or
/// takes its next numbers.
class Archive {
 public:
  using Arrays = std::map<std::string, std::vector<double>, std::less<>>;

  /// For writing.
  Archive() = default;

  /// For reading.
  explicit Archive(Arrays arrays) : arrays_(std::move(arrays)), is_reading_(true) {}

  bool is_reading() const { return is_reading_; }
  const Arrays& arrays() const { return arrays_; }

  /// These may hold NaN for gaps.
  void samples(std::string_view name, double* values, Index size);

  void numbers(std::string_view name, double* values, Index size);
  void number(std::string_view name, double& value) { numbers(name, &value, 1); }
  void count(std::string_view name, Index& value, Index lowest = 0, Index highest = kLargestCount);

  /// Passes on `value` when writing, and returns what was stored when reading.
  Index counted(std::string_view name, Index value, Index highest = kLargestCount);

  /// Refuses arrays that were not read to their end.
  void require_spent() const;

  static constexpr Index kLargestCount = Index{1} << 53;

 private:
  Arrays arrays_;
  std::map<std::string, Index, std::less<>> taken_;
  bool is_reading_ = false;
};

}  // namespace gaussib
