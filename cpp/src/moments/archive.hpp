// Moments as one flat list of numbers, and back, to store them or send them to another process.
#pragma once

#include <cmath>
#include <vector>

#include "moments/moments.hpp"

namespace gaussib {
namespace detail {

struct Packer {
  std::vector<double> numbers;

  static bool has_room() { return true; }
  void operator()(const double* values, Index size) {
    numbers.insert(numbers.end(), values, values + size);
  }
  void operator()(Index value, Index /*lowest*/, Index /*highest*/) {
    numbers.push_back(static_cast<double>(value));
  }
};

struct Unpacker {
  const double* next;
  Index left;

  bool has_room() const { return left > 0; }
  void operator()(double* values, Index size) {
    if (size > left) refuse("the stored moments end too soon");
    std::copy_n(next, size, values);
    next += size;
    left -= size;
  }
  void operator()(Index& value, Index lowest, Index highest) {
    double number = 0;
    (*this)(&number, 1);
    if (!(number >= static_cast<double>(lowest) && number <= static_cast<double>(highest))) {
      refuse("the stored moments are damaged: found a count of ", number);
    }
    value = static_cast<Index>(number);
  }
};

}  // namespace detail

/// Leaves `moments` as they are. The list does not hold the constructor's arguments.
inline std::vector<double> pack(Moments& moments) {
  detail::Packer packer;
  moments.transfer(packer);
  return std::move(packer.numbers);
}

/// Fills new `moments` that were constructed as the packed ones were.
inline void unpack(const ConstVectorView& numbers, Moments& moments) {
  detail::Unpacker unpacker{numbers.data(), numbers.size()};
  moments.transfer(unpacker);
  if (unpacker.left > 0) refuse("the stored moments are followed by ", unpacker.left, " numbers");
}

}  // namespace gaussib
