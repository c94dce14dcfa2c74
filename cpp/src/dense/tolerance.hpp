// What counts as rounding. Every tolerance is in units of correlation, so none depends on scale.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <initializer_list>

#include "linalg/read_covariance.hpp"

namespace gaussib {

struct Tolerance {
  double precision;  // the relative error of one entry
  double rounding;   // a share of variance this small counts as zero
  double asymmetry;

  Tolerance(Index size, double entry_precision)
      : precision(entry_precision),
        rounding(4 * precision * (std::sqrt(static_cast<double>(size)) + 4) +
                 static_cast<double>(size) * kEpsilon / 3),
        asymmetry(std::sqrt(precision)) {}

  /// How many times `rounding` a negative variance must be before it is refused.
  double margin() const { return std::cbrt(1 / asymmetry); }
};

/// The precision of matrices that may have been rounded to float32 on their way here: then every
/// entry is a float32, and some use most of its digits, unlike 0.5 or a count.
double apparent_precision(std::initializer_list<const StridedMap*> matrices);

}  // namespace gaussib
