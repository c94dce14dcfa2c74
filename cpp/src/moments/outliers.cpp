#include "gaussib/outliers.hpp"

#include <cmath>

namespace gaussib {

bool Screening::declares(double value) const {
  return std::any_of(missing.begin(), missing.end(), [value](double declared) {
    const double rounded = static_cast<float>(declared);
    return value == declared || (value == rounded && std::isnormal(rounded));
  });
}

OutlierRows::OutlierRows(Index count, const Outlier* named) : count_(count) {
  std::copy_n(named, std::min(count, kMostNamed), named_.begin());
}

void OutlierRows::add(const Outlier& outlier) {
  if (count_ < kMostNamed) named_[count_] = outlier;
  ++count_;
}

void OutlierRows::add(const OutlierRows& later, Index first_trial, Index first_row) {
  const Index total = count_ + later.count_;
  for (Outlier outlier : later) {
    outlier.trial += first_trial;
    outlier.row += first_row;
    add(outlier);
  }
  count_ = total;
}

}  // namespace gaussib
