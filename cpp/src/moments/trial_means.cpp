#include "moments/trial_means.hpp"

#include "linalg/products.hpp"

namespace gaussib {

TrialMeans::TrialMeans(Index channels, const Windows& windows)
    : newest_row_(windows.first_x() + windows.past - 1),
      mean_(channels),
      scatter_(channels, channels),
      open_sum_(channels),
      work_(channels, std::max<Index>(256 / (channels + 1), 1)) {
  clear();
}

void TrialMeans::clear() {
  weight_ = open_weight_ = 0;
  open_windows_ = 0;
  mean_.setZero();
  scatter_.triangularView<Eigen::Lower>().setZero();
  open_sum_.setZero();
}

void TrialMeans::add(const Run& run) {
  const Index count = mean_.size() > 0 ? std::min(run.count, kMostWindows - open_windows_) : 0;
  for (Index done = 0; done < count; done += work_.cols()) {
    const Index rows = std::min(work_.cols(), count - done);
    run.trial->series.copy_rows(run.first + newest_row_ + done, rows, work_.data());
    if (mean_.size() == 1) {
      open_sum_[0] += VectorMap(work_.data(), rows).sum();
    } else {
      open_sum_ += work_.leftCols(rows).rowwise().sum();
    }
  }
  open_windows_ += count;
  open_weight_ += run.trial->weight * static_cast<double>(count);
}

void TrialMeans::end_trial() {
  if (open_windows_ == 0) return;
  open_sum_ /= static_cast<double>(open_windows_);
  pool(open_sum_, open_weight_);
  open_sum_.setZero();
  open_windows_ = 0;
  open_weight_ = 0;
}

void TrialMeans::append(const TrialMeans& other) {
  end_trial();
  if (other.weight_ > 0) pool(other.mean_, other.weight_);
  scatter_.triangularView<Eigen::Lower>() += other.scatter_;
  open_windows_ = other.open_windows_;
  open_weight_ = other.open_weight_;
  open_sum_ = other.open_sum_;
}

// A constant passes through a filter with the sum of its taps.
Vector TrialMeans::variances(const ConstView& vectors) const {
  if (weight_ == 0 || vectors.cols() == 0) return Vector::Zero(vectors.cols());
  TrialMeans all = *this;
  all.end_trial();
  Matrix gains = Matrix::Zero(mean_.size(), vectors.cols());
  for (Index top = 0; top < vectors.rows(); top += mean_.size()) {
    gains += vectors.middleRows(top, mean_.size());
  }
  linalg::mirror_lower(all.scatter_);
  return gains.cwiseProduct(linalg::times(all.scatter_, gains)).colwise().sum() / all.weight_;
}

void TrialMeans::transfer(Archive& archive) {
  const Index channels = mean_.size();
  archive.number("means_weight", weight_);
  if (weight_ > 0) {
    archive.numbers("means_mean", mean_.data(), channels);
    for (Index j = 0; j < channels; ++j) {
      archive.numbers("means_scatter", &scatter_(j, j), channels - j);
    }
  }
  archive.count("open_mean_windows", open_windows_, 0, kMostWindows);
  if (open_windows_ > 0) {
    archive.number("open_mean_weight", open_weight_);
    archive.numbers("open_mean_sum", open_sum_.data(), channels);
  }
}

void TrialMeans::pool(const ConstVectorView& mean, double weight) {
  auto step = work_.col(0);
  step = mean - mean_;
  const double share = weight / (weight_ + weight);
  for (Index j = 0; weight_ > 0 && j < step.size(); ++j) {
    scatter_.col(j).tail(step.size() - j) += weight_ * share * step[j] * step.tail(step.size() - j);
  }
  mean_ += share * step;
  weight_ += weight;
}

}  // namespace gaussib
