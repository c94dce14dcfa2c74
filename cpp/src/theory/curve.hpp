// The information curve at many points, of one problem or of many.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "theory/point.hpp"

namespace gaussib {

struct Range {
  double least;
  double most;
};

}  // namespace gaussib

#define GAUSSIB_KERNEL "theory/curve.inl"
#include "runtime/each_target.hpp"

namespace gaussib {

/// Finds each value's segment, and evaluates them in SIMD blocks that may span problems.
class CurveWriter {
 public:
  CurveWriter(Axis axis, const CurveArrays& out) : axis_(axis), out_(out) {}

  /// Appends one problem's points. on_unreachable(walk, value) throws, or returns to have NaN.
  template <class OnUnreachable>
  void add(const Spectrum& spectrum, const ConstVectorMap& values,
           const OnUnreachable& on_unreachable) {
    CurveWalk walk(spectrum, axis_);
    start_table(walk);
    for (Index first = 0; first < values.size();) {
      const auto count =
          std::min(kBlock - pending_, static_cast<std::size_t>(values.size() - first));
      double* block = &pending_values_[pending_];
      const Segment** found = &pending_segments_[pending_];
      std::copy_n(values.data() + first, count, block);
      const Range range = GAUSSIB_DISPATCH(range_of)(block, static_cast<Index>(count));
      require_valid({axis_, range.least});
      extend_table(walk, range.most);
      locate(block, count, range, found);
      for (std::size_t i = 0; !walk.reaches(range.most) && i < count; ++i) {
        if (walk.reaches(block[i])) continue;
        on_unreachable(walk, block[i]);
        found[i] = &kFailed;
      }
      first += static_cast<Index>(count);
      pending_ += count;
      if (pending_ == kBlock) flush();
    }
  }

  /// Writes what is pending. Call it last.
  void flush();

 private:
  static constexpr std::size_t kBlock = 128;
  static constexpr Segment kFailed = {0, kNaN, kNaN, kNaN, kNaN, kNaN, kNaN};

  // Pending points refer to segments_, which therefore moves only when none is pending.
  void start_table(const CurveWalk& walk);

  void extend_table(CurveWalk& walk, double value);

  // Binary searches, all in step and without branches, among the segments that the range spans.
  void locate(const double* values, std::size_t count, Range range, const Segment** found) const;

  Axis axis_;
  CurveArrays out_;
  std::vector<Segment> segments_;
  std::vector<double> ends_;
  std::array<const Segment*, kBlock> pending_segments_;
  std::array<double, kBlock> pending_values_;
  std::size_t pending_ = 0;
};

/// Rates for a plot, closer together where the curve bends most.
Vector plot_rates(const Spectrum& spectrum);

}  // namespace gaussib
