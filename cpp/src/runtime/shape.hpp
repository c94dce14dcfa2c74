// Batch shapes, and how they broadcast. Problems are numbered in row-major order.
#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "runtime/errors.hpp"
#include "runtime/matrix.hpp"

namespace gaussib {

/// The number of items, as a double, which cannot overflow.
double volume(const Shape& shape);

inline Index count_of(const Shape& shape) { return static_cast<Index>(volume(shape)); }

std::string to_text(const Shape& shape);

/// "problem 7: " or "problem (2, 1): " to start a message with; nothing outside a batch.
std::string problem_label(const Shape& shape, Index problem);

/// NumPy's rule. `names` says whose shapes they are.
Shape broadcast(Shape first, Shape second, const char* names);

/// The strides of a row-major array whose items are `item` apart.
Shape packed_strides(const Shape& shape, Index item);

/// Maps a problem's number in a batch to its offset in an array that broadcasts to the batch.
class Offsets {
 public:
  Offsets() = default;
  Offsets(const Shape& batch, const Shape& shape, const Shape& strides);

  Index operator()(Index problem) const;

  /// Whether consecutive problems are always `step` apart.
  bool has_step(Index step) const;

 private:
  struct Axis {
    Index size = 1;
    Index stride = 0;
  };
  std::vector<Axis> faster_;  // Neighbouring axes are merged, so most arrays need no division.
  Axis slowest_;
};

}  // namespace gaussib
