// The optimal encoders of a batch, padded with zero rows to the batch's number of modes.
#pragma once

#include <utility>

#include "results/batch.hpp"

#define GAUSSIB_KERNEL "results/batch_encoder.inl"
#include "runtime/each_target.hpp"

namespace gaussib {

class BatchEncoder {
 public:
  /// `values` holds 1 x 1 matrices that broadcast to the batch's shape.
  BatchEncoder(Batch batch, Axis axis, const StackView& values);

  const Batch& batch() const { return batch_; }

  /// The rows of each A.
  Index rows() const { return rows_; }
  const Point* points() const { return points_.data(); }

  /// rows() per item.
  const double* alphas() const { return alphas_.data(); }

  /// n x rows() per item: Aᵀ.
  void columns(double* out) const;

  /// One of Code's matrices, which is rows x cols, for every item.
  void write(void (Code::*quantity)(View) const, Index rows, Index cols, double* out) const;

 private:
  ConstVectorMap alphas(Index i) const { return {alphas_.data() + i * rows_, rows_}; }

  void write_columns(Index i, const View& out) const;

  Batch batch_;
  Buffer<Point> points_;
  Buffer<> alphas_;
  Index rows_ = 0;
};

}  // namespace gaussib
