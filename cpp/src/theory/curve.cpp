#include "theory/curve.hpp"

namespace gaussib {

void CurveWriter::flush() {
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

void CurveWriter::start_table(const CurveWalk& walk) {
  const auto most = static_cast<std::size_t>(walk.modes() + 1);
  if (segments_.size() + most > segments_.capacity()) {
    flush();
    segments_.clear();
    segments_.reserve(most + kBlock);
    ends_.reserve(most);
  }
  segments_.push_back(walk.segment());
  ends_.assign(1, walk.end());
}

void CurveWriter::extend_table(CurveWalk& walk, double value) {
  while (value > walk.end() && walk.can_advance()) {
    walk.advance();
    segments_.push_back(walk.segment());
    ends_.push_back(walk.end());
  }
}

void CurveWriter::locate(const double* values, std::size_t count, Range range,
                         const Segment** found) const {
  const auto low = std::lower_bound(ends_.begin(), ends_.end() - 1, range.least);
  const auto high = std::lower_bound(low, ends_.end() - 1, range.most);
  const Segment* first = &segments_.back() - (ends_.end() - 1 - low);
  if (low == high) {
    std::fill_n(found, count, first);
    return;
  }
  std::array<std::size_t, kBlock> offsets;
  std::fill_n(offsets.begin(), count, 0);
  const double* ends = &*low;
  for (auto length = static_cast<std::size_t>(high - low + 1); length > 1; length -= length / 2) {
    const std::size_t half = length / 2;
    for (std::size_t i = 0; i < count; ++i) {
      offsets[i] += half & -static_cast<std::size_t>(ends[offsets[i] + half - 1] < values[i]);
    }
  }
  for (std::size_t i = 0; i < count; ++i) found[i] = first + offsets[i];
}

Vector plot_rates(const Spectrum& spectrum) {
  return Vector::LinSpaced(kPlotPoints, 0, 1).array().square() * plot_range(spectrum);
}

}  // namespace gaussib
