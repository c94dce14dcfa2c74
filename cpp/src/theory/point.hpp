// One point of the information curve, and the α weights of its encoder.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "gaussib/curve.hpp"
#include "runtime/errors.hpp"
#include "runtime/lanes.hpp"
#include "theory/modes.hpp"

namespace gaussib {

inline const char* name_of(Axis axis) {
  if (axis == Axis::beta) return "beta";
  return axis == Axis::rate ? "rate" : "relevance";
}

/// A Point, or one per SIMD lane.
template <class T>
struct BasicPoint {
  T beta;
  T rate;
  T relevance;
  T dimension;
  T excess;  // α² of the weakest active mode
};

/// The part of the curve on which `dimension` modes are active.
template <class T>
struct BasicSegment {
  T dimension;
  T threshold;  // These three describe the weakest active mode.
  T squared_correlation;
  T eigenvalue;
  T rate;  // These two hold where the segment starts.
  T relevance;
  T ceiling;  // I(X;Y) on the last segment if it was asked for, else infinity
};
using Segment = BasicSegment<double>;

}  // namespace gaussib

#define GAUSSIB_KERNEL "theory/curve_point.inl"
#include "runtime/each_target.hpp"

namespace gaussib {

inline constexpr Point kFailedPoint{kNaN, kNaN, kNaN, 0, kNaN};

/// Steps from one critical point to the next, only as far as a request needs.
class CurveWalk {
 public:
  CurveWalk(const Spectrum& spectrum, Axis axis)
      : spectrum_(spectrum),
        axis_(axis),
        information_(axis == Axis::relevance && !spectrum.truncated() ? spectrum.information()
                                                                      : kInfinity),
        segment_(
            baseline::first_segment(spectrum[0].correlation, spectrum[0].eigenvalue, information_)),
        following_(following()) {}

  const Segment& segment() const { return segment_; }
  Index modes() const { return spectrum_.count; }

  /// The largest value that the present segment serves.
  double end() const { return baseline::start_of(following_, axis_); }

  bool can_advance() const { return segment_.dimension < static_cast<double>(spectrum_.count); }

  void advance() {
    segment_ = following_;
    following_ = following();
  }

  /// Whether this problem's curve reaches `value`, given that the walk has got as far as it can.
  bool reaches(double value) const {
    return value <= end() && !(value > information_ * (1 + 1e-12));
  }

  [[noreturn]] void refuse_unreachable(double value, const std::string& label) const {
    if (value > end()) {
      refuse(label, name_of(axis_), " = ", value, " needs more than the ", spectrum_.count,
             " modes that were kept, which reach ", name_of(axis_), " = ", end(),
             "; solve again with a larger `modes`");
    }
    refuse(label, "relevance = ", value, " is above I(X;Y) = ", information_,
           " bits, the most that any code can hold");
  }

  void advance_to(double value) {
    while (value > end() && can_advance()) advance();
  }

  Point point(double value) const {
    if (spectrum_.failed()) return kFailedPoint;
    const BasicPoint<double> at =
        axis_ == Axis::beta   ? baseline::point_on<Axis::beta>(segment_, value)
        : axis_ == Axis::rate ? baseline::point_on<Axis::rate>(segment_, value)
                              : baseline::point_on<Axis::relevance>(segment_, value);
    return {at.beta, at.rate, at.relevance, at.dimension, at.excess};
  }

 private:
  Segment following() const {
    const Mode mode = spectrum_[static_cast<Index>(segment_.dimension)];
    return baseline::next_segment(segment_, mode.correlation, mode.eigenvalue);
  }

  Spectrum spectrum_;
  Axis axis_;
  double information_;
  Segment segment_;
  Segment following_;
};

inline void require_valid(Target target) {
  if (!(target.value >= 0)) {
    refuse(name_of(target.axis), " must be zero or more; found ", target.value);
  }
}

inline Point point_at(const Spectrum& spectrum, Target target) {
  require_valid(target);
  CurveWalk walk(spectrum, target.axis);
  walk.advance_to(target.value);
  if (!walk.reaches(target.value)) walk.refuse_unreachable(target.value, "");
  return walk.point(target.value);
}

/// The weight of each active mode (see alpha_of), and 0 for the rest of `alphas`.
inline void write_alphas(const Spectrum& spectrum, const Point& point, VectorView alphas) {
  const auto dimension = static_cast<Index>(point.dimension);
  alphas.setConstant(spectrum.failed() ? kNaN : 0);
  if (dimension == 0) return;
  const Mode weakest = spectrum[dimension - 1];
  if (std::isinf(point.excess) && spectrum[0].eigenvalue == 0 && point.beta > 1) {
    refuse(
        "Y determines part of X (an eigenvalue is 0), so the encoder at beta > 1 has infinite "
        "gain; add sensor noise to the covariances, or ask for a rate");
  }
  for (Index i = 0; i < dimension; ++i) {
    alphas[i] = baseline::alpha_of(spectrum[i].threshold(), weakest.threshold(), point.excess);
  }
  if (!std::isfinite(alphas[0] * alphas[0])) {
    refuse("the encoder at beta = ", point.beta, ", rate = ", point.rate,
           " and relevance = ", point.relevance,
           " has infinite gain; ask for a point lower on the curve");
  }
}

/// A rate at which a plot of the curve may end: nearly all the information is kept by then.
inline double plot_range(const Spectrum& spectrum) {
  constexpr double kBitsPerExactMode = 10;
  if (spectrum.failed()) return 0;
  const double information = spectrum.information();
  CurveWalk by_rate(spectrum, Axis::rate);
  by_rate.advance_to(kInfinity);
  if (std::isinf(information)) {
    return std::min(by_rate.end(), kBitsPerExactMode * by_rate.segment().dimension);
  }
  if (spectrum.truncated()) return by_rate.end();
  return point_at(spectrum, Relevance(0.99 * information)).rate;
}

}  // namespace gaussib
