#include "gaussib/outliers.hpp"

#include <cmath>

namespace gaussib {

bool Screening::declares(double value) const {
  return std::any_of(missing.begin(), missing.end(), [value](double declared) {
    const double rounded = static_cast<float>(declared);
    return value == declared || (value == rounded && std::isnormal(rounded));
  });
}

void OutlierRows::add(const Outlier& outlier) {
  if (count_ < kMostNamed) named_[count_] = outlier;
  ++count_;
}

void OutlierRows::add(const OutlierRows& later, Index first_trial) {
  const Index total = count_ + later.count_;
  for (Outlier outlier : later) {
    outlier.trial += first_trial;
    add(outlier);
  }
  count_ = total;
}

}  // namespace gaussib
