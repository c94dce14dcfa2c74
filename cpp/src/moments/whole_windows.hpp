// Sums over windows that are formed one by one. This is slow, but subtracts nothing.
#pragma once

#include "runtime/lanes.hpp"

namespace gaussib {

/// Σ weight, Σ weight u and Σ weight u uᵀ. It touches no memory while it is empty.
class WholeWindows {
 public:
  /// The products are kept in the upper triangle of `storage`, whose columns lie `stride` apart.
  WholeWindows(Index size, double* storage, Index stride)
      : sums_(size), storage_(storage), stride_(stride) {}

  bool is_empty() const { return weight_ == 0; }
  double weight() const { return weight_; }
  double square(Index i) const { return is_empty() ? 0 : column(i)[i]; }
  void clear() { weight_ = 0; }

  void add(const ConstVectorView& window, double weight) {
    grow(weight);
    sums_ += weight * window;
    for (Index j = 0; j < size(); ++j) add_to_column(j, weight * window[j], window.data());
  }

  void add(const WholeWindows& other, double times) {
    if (other.is_empty()) return;
    grow(times * other.weight_);
    sums_ += times * other.sums_;
    for (Index j = 0; j < size(); ++j) add_to_column(j, times, other.column(j));
  }

  /// As if `change` had been added to every window.
  void shift(const Vector& change) {
    if (is_empty()) return;
    const Vector before = sums_;
    sums_ += weight_ * change;
    for (Index j = 0; j < size(); ++j) {
      add_to_column(j, change[j], sums_.data());
      add_to_column(j, before[j], change.data());
    }
  }

  /// Adds to another set's sums, and to the lower triangle of its products.
  void add_to(Vector& sums, View products) const {
    if (is_empty()) return;
    sums += sums_;
    for (Index j = 0; j < size(); ++j) {
      products.row(j).head(j + 1) += ConstVectorMap(column(j), j + 1).transpose();
    }
  }

  /// As Block::transfer, if it is not empty.
  template <class Archive>
  void transfer(Archive& archive) {
    archive(&weight_, 1);
    archive(sums_.data(), size());
    for (Index j = 0; j < size(); ++j) archive(column(j), j + 1);
  }

 private:
  Index size() const { return sums_.size(); }
  double* column(Index j) const { return storage_ + j * stride_; }

  void add_to_column(Index j, double factor, const double* values) const {
    GAUSSIB_DISPATCH(add_scaled)(factor, values, column(j), j + 1);
  }

  void grow(double weight) {
    if (is_empty()) {
      sums_.setZero();
      for (Index j = 0; j < size(); ++j) VectorMap(column(j), j + 1).setZero();
    }
    weight_ += weight;
  }

  double weight_ = 0;
  Vector sums_;
  double* storage_;
  Index stride_;
};

}  // namespace gaussib
