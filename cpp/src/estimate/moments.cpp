#include "estimate/estimate.hpp"
#include "gaussib/recordings.hpp"
#include "moments/screened_sums.hpp"

namespace gaussib {
namespace {

Samples rows_of(const MatrixIn& a) {
  return {a.data, a.is_float, a.rows, a.cols, a.row_stride, a.col_stride};
}

/// A row or a column.
Samples one_sample(const MatrixIn& a) {
  if (a.cols != 1) return rows_of(a);
  return {a.data, a.is_float, 1, a.rows, a.rows * a.row_stride, a.row_stride};
}

}  // namespace

Moments::Moments(Index channels, Windows windows, Index target_channels, Index blocks,
                 const Screening& screening)
    : sums_(std::make_unique<ScreenedSums>(Stacking(channels, windows, target_channels), blocks,
                                           screening)) {}

Moments::Moments(const Moments& other) : sums_(std::make_unique<ScreenedSums>(*other.sums_)) {}
Moments::Moments(Moments&& other) noexcept = default;
Moments& Moments::operator=(const Moments& other) { return *this = Moments(other); }
Moments& Moments::operator=(Moments&& other) noexcept = default;
Moments::~Moments() = default;

Index Moments::windows() const { return sums_->counts().used; }
Index Moments::dropped_windows() const { return sums_->counts().dropped; }
Outliers Moments::outliers() const { return sums_->outliers(); }

void Moments::add(const MatrixIn& series, double weight, Index group) {
  add(series, {}, weight, group);
}

void Moments::add(const MatrixIn& series, const MatrixIn& target, double weight, Index group) {
  sums_->add_trials({{rows_of(series), rows_of(target), weight, group}});
}

void Moments::extend(const MatrixIn& chunk, const MatrixIn& target) {
  sums_->extend_trial({rows_of(chunk), rows_of(target)});
}

void Moments::push(const MatrixIn& sample, const MatrixIn& target, Status* status) {
  report_to(status, [&] {
    const Trial one{one_sample(sample), one_sample(target)};
    if (one.series.length != 1) {
      refuse("a sample must be one row or column; found ", sample.rows, " x ", sample.cols);
    }
    sums_->push(one);
  });
}

void Moments::end_trial(double next_weight, Index next_group) {
  sums_->end_trial(next_weight, next_group);
}

void Moments::clear() { sums_->clear(); }

Moments& Moments::operator+=(const Moments& other) {
  if (&other == this) return *this += Moments(other);
  sums_->append(*other.sums_);
  return *this;
}

void Moments::write_covariances(Out x, Out y, Out xy, Out mean_x, Out mean_y) const {
  const WindowCovariances cov =
      sums_->read([](const RunningSums& sums) { return sums.covariances(); });
  x.assign(cov.x);
  y.assign(cov.y);
  xy.assign(cov.xy());
  mean_x.assign(cov.mean_x);
  mean_y.assign(cov.mean_y);
}

Batch Moments::solve(const FitOptions& options, Evidence& evidence) const {
  return sums_->read(
      [&](const RunningSums& sums) { return estimate(sums.summary(), options, evidence); });
}

}  // namespace gaussib
