// An encoder that is fed one sample at a time.
#pragma once

#include <algorithm>
#include <random>

#include "results/encoder.hpp"

namespace gaussib {

/// Keeps the last `past` samples and encodes them. A step never allocates. The code is NaN until
/// the window is full, and while the window holds a NaN.
class StreamingEncoder {
 public:
  /// A (x - mean) of any matrix whose columns are `past` samples, newest first.
  explicit StreamingEncoder(const ConstView& matrix, Index past = 1,
                            const ConstVectorView& mean = Vector()) {
    if (past < 1 || matrix.cols() == 0 || matrix.cols() % past != 0) {
      refuse("the ", matrix.cols(), " columns of matrix are not past = ", past, " whole samples");
    }
    channels_ = matrix.cols() / past;
    columns_.resize(matrix.cols(), 0);
    mean_.resize(matrix.cols());
    history_.resize(2 * matrix.cols());
    reset();
    adopt(matrix, past, mean);
  }

  template <class Problem>
  explicit StreamingEncoder(const BasicEncoder<Problem>& encoder)
      : StreamingEncoder(encoder.matrix(), encoder.layout().past, encoder.layout().mean_x) {}

  Index channels() const { return channels_; }
  Index past() const { return size() / channels_; }
  Index dimension() const { return dimension_; }

  /// Changes to another encoder of the same window, and keeps the samples. With an encoder of
  /// fixed size it allocates only for a larger dimension than any before.
  template <class Problem>
  void retune(const BasicEncoder<Problem>& encoder) {
    adopt(encoder.matrix(), encoder.layout().past, encoder.layout().mean_x);
  }

  /// Forgets the samples, as at the start of a trial.
  void reset() { history_.setConstant(kNaN); }

  /// The code, without noise, of the window that ends with `sample`; valid until the next call.
  template <class Sample>
  ConstVectorMap step(const Eigen::MatrixBase<Sample>& sample) {
    if (sample.size() != channels_) {
      refuse("sample must have ", channels_, " channels; found ", sample.size());
    }
    // Each sample is kept twice, so that every window is contiguous.
    newest_ = (newest_ == 0 ? size() : newest_) - channels_;
    for (Index c = 0; c < channels_; ++c) {
      history_[newest_ + c] = history_[newest_ + size() + c] = static_cast<double>(sample(c));
    }
    const auto window = history_.segment(newest_, size());
    for (Index i = 0; i < dimension_; ++i) code_[i] = columns_.col(i).dot(window - mean_);
    return {code_.data(), dimension_};
  }

  /// The same, with unit noise drawn from a standard random engine.
  template <class Sample, class Engine>
  ConstVectorMap step(const Eigen::MatrixBase<Sample>& sample, Engine& engine) {
    step(sample);
    std::normal_distribution<double> normal;
    for (double& entry : code_.head(dimension_)) entry += normal(engine);
    return {code_.data(), dimension_};
  }

 private:
  Index size() const { return mean_.size(); }

  void adopt(const ConstView& matrix, Index taps, const ConstVectorView& mean) {
    if (matrix.cols() != size() || taps != past()) {
      refuse("the encoder must take past = ", past(), " samples of ", channels_,
             " channels; found past = ", taps, " and ", matrix.cols(), " variables");
    }
    if (mean.size() != 0 && mean.size() != size()) {
      refuse("mean must have ", size(), " entries; found ", mean.size());
    }
    dimension_ = matrix.rows();
    if (dimension_ > columns_.cols()) {
      columns_.resize(size(), dimension_);
      code_.resize(dimension_);
    }
    columns_.leftCols(dimension_) = matrix.transpose();
    mean_.setZero();
    mean_.head(mean.size()) = mean;
  }

  Index channels_ = 0;
  Index dimension_ = 0;
  Index newest_ = 0;
  Matrix columns_;  // Aᵀ, and room for further columns
  Vector mean_;
  Vector history_;
  Vector code_;
};

}  // namespace gaussib
