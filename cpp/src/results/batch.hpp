// Work on each item of a Batch.
#pragma once

#include <stdexcept>

#include "gaussib/batch.hpp"
#include "results/layout.hpp"
#include "runtime/stack.hpp"
#include "theory/code.hpp"
#include "theory/curve.hpp"
#include "theory/score.hpp"

namespace gaussib {

/// Rough nanoseconds for an item's result of `entries` numbers.
double item_nanoseconds(const Batch& batch, Index entries);

/// Calls body(i). A refusal is reported by index, or under Errors::nan left to fail(i).
template <class Body, class Fail>
void attempt_item(const Batch& batch, Index i, const Body& body, const Fail& fail) {
  try {
    body(i);
  } catch (const std::invalid_argument& error) {
    if (batch.policy().errors == Errors::raise)
      refuse(problem_label(batch.shape(), i), error.what());
    fail(i);
  }
}

/// The same for every item, in parallel; each takes about `nanoseconds`.
template <class Body, class Fail>
void for_each_item(const Batch& batch, double nanoseconds, const Body& body, const Fail& fail) {
  parallel_for(batch.size(), chunk_size(nanoseconds), batch.policy().threads,
               [&](Index begin, Index end) {
                 for (Index i = begin; i < end; ++i) attempt_item(batch, i, body, fail);
               });
}

/// Calls write(i, View) on each item's rows x cols matrix within `out`.
template <class Write>
void write_items(const Batch& batch, Index rows, Index cols, double* out, const Write& write) {
  const auto item = [=](Index i) { return MatrixMap(out + i * rows * cols, rows, cols); };
  for_each_item(
      batch, item_nanoseconds(batch, rows * cols), [&](Index i) { write(i, View(item(i))); },
      [&](Index i) { item(i).setConstant(kNaN); });
}

}  // namespace gaussib
