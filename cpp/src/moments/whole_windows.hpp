// Sums over windows that are formed one by one. This is slow, but subtracts nothing.
#pragma once

#include "moments/windows.hpp"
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

  void add(const WholeWindows& other) {
    if (other.is_empty()) return;
    grow(other.weight_);
    sums_ += other.sums_;
    for (Index j = 0; j < size(); ++j) add_to_column(j, 1, other.column(j));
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

  void add_sums_to(Vector& sums) const {
    if (!is_empty()) sums += sums_;
  }

  /// To the lower triangle.
  void add_products_to(View products) const {
    for (Index j = 0; !is_empty() && j < size(); ++j) {
      products.row(j).head(j + 1) += ConstVectorMap(column(j), j + 1).transpose();
    }
  }

  /// If it is not empty.
  void transfer(Archive& archive, const Stacking& stacking) {
    grow(0);
    archive.number("whole_weights", weight_);
    stacking.transfer(archive, "whole_sums", sums_.data());
    stacking.for_each_slot(
        [&](Index j) { stacking.transfer(archive, "whole_products", column(j), 0, j + 1); });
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
