// The optimal encoders of a batch, padded with zero rows to the batch's number of modes.
#pragma once

#include <utility>

#include "gaussib/bottleneck/batch.hpp"

namespace gaussib {

class BatchEncoder {
 public:
  /// `values` holds 1 x 1 matrices that broadcast to the batch's shape.
  BatchEncoder(Batch batch, Axis axis, const StackView& values) : batch_(std::move(batch)) {
    const Stack targets = Stack::copy_of(values, batch_.shape(), batch_.policy().threads);
    for (Index i = 0; i < targets.count(); ++i) require_valid({axis, targets.distinct(i)(0, 0)});
    const Index most = batch_.modes();
    const auto items = static_cast<double>(batch_.size());
    require_memory(items * static_cast<double>(most + 5), "the encoders", "split the batch");
    points_ = Buffer<Point>(batch_.size());
    alphas_ = Buffer<>(batch_.size() * most);
    const auto alphas_of = [&](Index i) { return VectorMap(alphas_.data() + i * most, most); };
    batch_.for_each(
        60 + 30 * static_cast<double>(std::min<Index>(most, 32)),
        [&](Index i) {
          const Spectrum spectrum = batch_.spectrum(i);
          points_[i] = point_at(spectrum, {axis, *targets.data(i)});
          write_alphas(spectrum, points_[i], alphas_of(i));
        },
        [&](Index i) {
          points_[i] = {kNaN, kNaN, kNaN, 0, kNaN};
          alphas_of(i).setConstant(kNaN);
        });
    rows_ = batch_.shape().empty() ? static_cast<Index>(points_[0].dimension) : most;
  }

  const Batch& batch() const { return batch_; }

  /// The rows of each A.
  Index rows() const { return rows_; }
  const Point* points() const { return points_.data(); }

  /// rows() per item.
  const double* alphas() const { return alphas_.data(); }

  /// n x rows() per item: Aᵀ.
  void columns(double* out) const {
    batch_.write_each(batch_.source().sizes().x, rows_, out,
                      [&](Index i, const View& columns) { write_columns(i, columns); });
  }

  /// One of Code's matrices, which is rows x cols, for every item.
  void write(void (Code::*quantity)(View) const, Index rows, Index cols, double* out) const {
    const Index n = batch_.source().sizes().x;
    batch_.write_each(rows, cols, out, [&](Index i, View result) {
      if (std::isnan(points_[i].rate)) {
        result.setConstant(kNaN);
        return;
      }
      Scratch columns(n, rows_);
      write_columns(i, columns);
      const Code code{batch_.source(), batch_.problem(i), alphas(i), {columns.data(), n, rows_}};
      (code.*quantity)(result);
    });
  }

 private:
  ConstVectorMap alphas(Index i) const { return {alphas_.data() + i * rows_, rows_}; }

  void write_columns(Index i, const View& out) const {
    write_encoder(batch_.source(), batch_.problem(i), alphas(i),
                  static_cast<Index>(points_[i].dimension), out);
  }

  Batch batch_;
  Buffer<Point> points_;
  Buffer<> alphas_;
  Index rows_ = 0;
};

}  // namespace gaussib
