// The information curve at many points, of one problem or of many.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "gaussib/bottleneck/point.hpp"

namespace gaussib {

/// Rates and relevances are in bits. In a batch, each problem's points follow the previous one's.
struct Curve {
  Vector beta;
  Vector rate;
  Vector relevance;
  Eigen::Matrix<Index, Eigen::Dynamic, 1> dimension;

  explicit Curve(Index size) : beta(size), rate(size), relevance(size), dimension(size) {}
  CurveArrays arrays() { return {beta.data(), rate.data(), relevance.data(), dimension.data()}; }
};

/// Finds each value's segment, and evaluates them in SIMD blocks that may span problems.
class CurveWriter {
 public:
  CurveWriter(Axis axis, const CurveArrays& out) : axis_(axis), out_(out) {}

  /// Appends one problem's points. on_unreachable(walk, value) throws, or returns to have NaN.
  template <class OnUnreachable>
  void add(const Spectrum& spectrum, const ConstVectorMap& values,
           const OnUnreachable& on_unreachable) {
    double largest = 0;
    for (const double value : values) {
      require_valid({axis_, value});
      largest = std::max(largest, value);
    }
    CurveWalk walk(spectrum, axis_);
    const Segment* table = tabulate(walk, largest);
    const bool all_reachable = walk.reaches(largest);
    std::size_t found = 0;
    for (const double value : values) {
      if (value > ends_[found] || (found > 0 && value <= ends_[found - 1])) found = search(value);
      const Segment* segment = table + found;
      if (!all_reachable && !walk.reaches(value)) {
        on_unreachable(walk, value);
        segment = &kFailed;
      }
      pending_segments_[pending_] = segment;
      pending_values_[pending_] = value;
      if (++pending_ == kBlock) flush();
    }
  }

  /// Writes what is pending. Call it last.
  void flush() {
    for (std::size_t i = pending_; i % simd::kMaxWidth != 0; ++i) {
      pending_segments_[i] = &kFailed;
      pending_values_[i] = 0;
    }
    const auto evaluate = axis_ == Axis::beta   ? GAUSSIB_DISPATCH(points_on<Axis::beta>)
                          : axis_ == Axis::rate ? GAUSSIB_DISPATCH(points_on<Axis::rate>)
                                                : GAUSSIB_DISPATCH(points_on<Axis::relevance>);
    evaluate(pending_segments_.data(), pending_values_.data(), static_cast<Index>(pending_), out_);
    out_ = out_.from(static_cast<Index>(pending_));
    pending_ = 0;
  }

 private:
  static constexpr std::size_t kBlock = 128;
  static constexpr Segment kFailed = {0, kNaN, kNaN, kNaN, kNaN, kNaN, kNaN};

  // Pending points refer to segments_, which therefore moves only when none is pending.
  const Segment* tabulate(CurveWalk& walk, double largest) {
    const auto most = static_cast<std::size_t>(walk.modes() + 1);
    if (segments_.size() + most > segments_.capacity()) {
      flush();
      segments_.clear();
      segments_.reserve(most + kBlock);
    }
    const Segment* table = segments_.data() + segments_.size();
    ends_.clear();
    for (;; walk.advance()) {
      segments_.push_back(walk.segment());
      ends_.push_back(walk.end());
      if (largest <= walk.end() || !walk.can_advance()) return table;
    }
  }

  // Binary search without branches, which unsorted values would mispredict.
  std::size_t search(double value) const {
    std::size_t first = 0;
    for (std::size_t length = ends_.size(); length > 1; length -= length / 2) {
      first += static_cast<std::size_t>(ends_[first + length / 2 - 1] < value) * (length / 2);
    }
    return first;
  }

  Axis axis_;
  CurveArrays out_;
  std::vector<Segment> segments_;
  std::vector<double> ends_;
  std::array<const Segment*, kBlock> pending_segments_;
  std::array<double, kBlock> pending_values_;
  std::size_t pending_ = 0;
};

inline constexpr Index kPlotPoints = 256;

/// Rates for a plot, closer together where the curve bends most.
inline Vector plot_rates(const Spectrum& spectrum) {
  return Vector::LinSpaced(kPlotPoints, 0, 1).array().square() * plot_range(spectrum);
}

}  // namespace gaussib
