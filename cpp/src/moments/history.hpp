// The latest samples of an unfinished trial, from which later windows start.
#pragma once

#include <algorithm>

#include "moments/trial.hpp"

namespace gaussib {

/// It allocates only when constructed.
class History {
 public:
  explicit History(const Stacking& stacking)
      : keep_(stacking.windows().span() - 1),
        series_(stacking.channels_x(), 2 * keep_ + kSpare),
        target_(stacking.target_channels(), 2 * keep_ + kSpare) {}

  /// The samples of the trial so far, of which only the latest are held.
  Index length() const { return length_; }
  double weight() const { return weight_; }

  /// The most rows that append() takes.
  Index room() const { return keep_ + kSpare; }

  void clear(double weight = 1) {
    end_ = length_ = 0;
    weight_ = weight;
  }

  /// Appends the first `count` rows of a chunk. Returns the trial of the windows that they end.
  Trial append(const Trial& chunk, Index count) {
    if (end_ + count > series_.cols()) {
      for (Matrix* side : {&series_, &target_}) {
        const double* last = side->data() + end_ * side->rows();
        std::copy(last - held() * side->rows(), last, side->data());
      }
      end_ = held();
    }
    const Index first = end_ - held();
    write(chunk, 0, count);
    length_ += count;
    return {Samples::of(series_.middleCols(first, end_ - first).transpose()),
            Samples::of(target_.middleCols(first, end_ - first).transpose()), weight_};
  }

  /// Holds the end of `chunk`, which ends the first `length` samples of the trial.
  void restart(const Trial& chunk, Index length) {
    clear(chunk.weight);
    const Index count = std::min(keep_, chunk.series.length);
    write(chunk, chunk.series.length - count, count);
    length_ = length;
  }

  void transfer(Archive& archive) {
    archive.count("open_length", length_);
    archive.number("open_weight", weight_);
    end_ = std::max(end_, held());
    for (Matrix* side : {&series_, &target_}) {
      archive.samples(side == &series_ ? "open_series" : "open_target",
                      side->data() + (end_ - held()) * side->rows(), held() * side->rows());
    }
  }

 private:
  static constexpr Index kSpare = 64;

  Index held() const { return std::min(keep_, length_); }

  void write(const Trial& chunk, Index first, Index count) {
    if (count == 0) return;
    chunk.series.copy_rows(first, count, series_.col(end_).data());
    if (target_.rows() > 0) chunk.target.copy_rows(first, count, target_.col(end_).data());
    end_ += count;
  }

  Index keep_;
  Matrix series_;  // a sample per column
  Matrix target_;
  Index end_ = 0;
  Index length_ = 0;
  double weight_ = 1;
};

}  // namespace gaussib
