#include "recursive/lbfgs.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace gaussib::recursive {

Lbfgs::Lbfgs(Function function, Vector start, double least_gain)
    : function_(std::move(function)),
      least_gain_(least_gain),
      point_(std::move(start)),
      gradient_(point_.size()),
      value_(function_(point_, gradient_)),
      steps_(point_.size(), kMemory),
      changes_(point_.size(), kMemory) {}

void Lbfgs::run(Index steps) {
  while (!has_ended_ && count_ < steps) {
    earlier_[count_ % kPatience] = value_;
    has_ended_ = !step(direction()) || earlier_[count_ % kPatience] - value_ < least_gain_;
  }
}

// The two-loop recursion.
Vector Lbfgs::direction() const {
  if (count_ == 0) return -0.3 * gradient_.normalized();
  const Index oldest = std::max<Index>(count_ - kMemory, 0);
  Eigen::Matrix<double, kMemory, 1> weights;
  Vector result = -gradient_;
  for (Index i = count_ - 1; i >= oldest; --i) {
    weights[i % kMemory] = steps_.col(i % kMemory).dot(result);
    result -= weights[i % kMemory] * changes_.col(i % kMemory);
  }
  result /= changes_.col((count_ - 1) % kMemory).squaredNorm();
  for (Index i = oldest; i < count_; ++i) {
    const double excess = weights[i % kMemory] - changes_.col(i % kMemory).dot(result);
    result += excess * steps_.col(i % kMemory);
  }
  return result;
}

// False if no length meets the conditions.
bool Lbfgs::step(const Vector& direction) {
  constexpr int kMostTries = 20;
  const double slope = gradient_.dot(direction);
  Vector gradient(point_.size());
  double low = 0;
  double high = kInfinity;
  double length = 1;
  for (int tries = 0; slope < 0 && tries < kMostTries; ++tries) {
    const double value = function_(point_ + length * direction, gradient);
    const double curvature = gradient.dot(direction) - slope;
    if (!(value < value_ + 1e-4 * length * slope)) {
      high = length;
    } else if (curvature < -0.1 * slope) {
      low = length;
    } else {
      const double unit = 1 / std::sqrt(length * curvature);
      steps_.col(count_ % kMemory) = unit * length * direction;
      changes_.col(count_++ % kMemory) = unit * (gradient - gradient_);
      point_ += length * direction;
      gradient_ = gradient;
      value_ = value;
      return true;
    }
    length = high < kInfinity ? low + 0.3 * (high - low) : 4 * length;
  }
  if (low > 0) {  // The way was still steep up to a wall.
    point_ += low * direction;
    value_ = function_(point_, gradient_);
  }
  return false;
}

}  // namespace gaussib::recursive
