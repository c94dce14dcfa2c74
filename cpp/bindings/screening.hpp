// Outliers as Python's tuples.
#pragma once

#include "arrays.hpp"
#include "gaussib/outliers.hpp"

namespace gaussib::python {

/// None, or (count, [(trial, row, channel, value), ...]) of the glitches and then of fill values.
inline py::object to_tuple(const Outliers& outliers) {
  if (outliers.glitches.count() == 0 && outliers.fill_values.count() == 0) return py::none();
  const auto named = [](const OutlierRows& rows) {
    py::list list;
    for (const Outlier& at : rows)
      list.append(py::make_tuple(at.trial, at.row, at.channel, at.value));
    return list;
  };
  return py::make_tuple(outliers.glitches.count(), named(outliers.glitches),
                        outliers.fill_values.count(), named(outliers.fill_values));
}

}  // namespace gaussib::python
