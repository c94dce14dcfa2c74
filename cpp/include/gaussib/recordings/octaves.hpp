// How a recording's variance is spread over time scales, far beyond the reach of its windows.
#pragma once

#include <cmath>

#include "gaussib/linalg/backend.hpp"
#include "gaussib/recordings/trial.hpp"

namespace gaussib {

/// A running Haar transform of the pairs (z[t], w[t + lag]) of all windows, in order. Octave j has
/// the differences between neighbouring sums of 2^j pairs, and keeps an evenly spread few of them.
class Octaves {
 public:
  static constexpr Index kCount = 32;

  /// An inactive one holds nothing and ignores what it is given.
  Octaves(const Stacking& stacking, bool active)
      : windows_(stacking.windows()),
        channels_x_(stacking.channels_x()),
        channels_(active ? channels_x_ + stacking.channels_y() : 0),
        kept_(channels_, kCount * kKept),
        waiting_(channels_, kCount),
        tile_(channels_, 2 * kTile) {}

  bool is_active() const { return channels_ > 0; }
  void clear() { octaves_ = {}; }

  /// The length of the stretches that octave j splits in two.
  static double scale(Index j) { return std::ldexp(2.0, static_cast<int>(j)); }

  void add(const Run& run) {
    if (!is_active()) return;
    const Index channels_y = channels_ - channels_x_;
    for (Index done = 0; done < run.count; done += kTile) {
      Index count = std::min(kTile, run.count - done);
      const auto read = [&](const Samples& samples, Index row, Index top, Index channels) {
        samples.copy_rows(run.first + done + row, count, tile_.col(kTile).data());
        tile_.block(top, 0, channels, count) = MatrixMap(tile_.col(kTile).data(), channels, count);
      };
      read(run.trial->series, windows_.first_x() + windows_.past - 1, 0, channels_x_);
      read(run.trial->source_y(), windows_.first_y(), channels_x_, channels_y);
      for (Index j = 0; j < kCount && count > 0; ++j) count = pair_up(j, count);
    }
  }

  void add(const Octaves& other) {
    for (Index j = 0; is_active() && j < kCount; ++j) {
      const Octave& theirs = other.octave(j);
      for (Index i = 0; i < theirs.kept; ++i) {
        double* place = admit(j, theirs.spacing);
        if (place != nullptr) VectorMap(place, channels_) = other.kept_.col(j * kKept + i);
      }
    }
  }

  /// kCount x modes: the variance that each octave gives to gainsᵀ z, or to gainsᵀ w.
  Matrix variances(const Matrix& gains, bool of_y) const {
    Matrix out = Matrix::Zero(kCount, gains.cols());
    for (Index j = 0; j < kCount && octave(j).kept > 0; ++j) {
      const Index count = octave(j).kept;
      Matrix projected(count, gains.cols());
      linalg::multiply(kept_.block(of_y ? channels_x_ : 0, j * kKept, gains.rows(), count),
                       linalg::Op::transposed, gains, linalg::Op::plain, projected);
      out.row(j) = (projected / scale(j)).colwise().squaredNorm() / static_cast<double>(count);
    }
    return out;
  }

  /// As Block::transfer.
  template <class Archive>
  void transfer(Archive& archive) {
    constexpr Index kLargest = Index{1} << 52;
    for (Index j = 0; is_active() && j < kCount; ++j) {
      archive(octave(j).kept, 0, kKept);
      archive(octave(j).spacing, 1, kLargest);
      archive(octave(j).to_skip, -kLargest, kLargest);
      archive(octave(j).waiting, 0, 1);
      archive(kept_.col(j * kKept).data(), octave(j).kept * channels_);
      archive(waiting_.col(j).data(), octave(j).waiting * channels_);
    }
  }

 private:
  static constexpr Index kKept = 128;
  static constexpr Index kTile = 64;

  struct Octave {
    Index kept = 0;
    Index spacing = 1;  // between the differences that are kept
    Index to_skip = 0;  // before the next
    Index waiting = 0;  // 1 if a sum waits for its neighbour
  };

  Octave& octave(Index j) { return octaves_[static_cast<std::size_t>(j)]; }
  const Octave& octave(Index j) const { return octaves_[static_cast<std::size_t>(j)]; }

  // Replaces the tile's `count` sums with half as many for the next octave.
  Index pair_up(Index j, Index count) {
    Index pairs = 0;
    const auto pair = [&](const double* a, const double* b) {
      if (double* place = admit(j, 1)) {
        for (Index c = 0; c < channels_; ++c) place[c] = a[c] - b[c];
      }
      double* sum = tile_.col(pairs++).data();
      for (Index c = 0; c < channels_; ++c) sum[c] = a[c] + b[c];
    };
    Index i = octave(j).waiting;
    if (i == 1) pair(waiting_.col(j).data(), tile_.data());
    for (; i + 1 < count; i += 2) pair(tile_.col(i).data(), tile_.col(i + 1).data());
    octave(j).waiting = count - i;
    if (i < count) waiting_.col(j) = tile_.col(i);
    return pairs;
  }

  // Where to keep a difference that stands for `share` of them, or null.
  double* admit(Index j, Index share) {
    Octave& own = octave(j);
    const bool due = own.to_skip <= 0;
    own.to_skip -= share;
    if (!due) return nullptr;
    if (own.kept == kKept) {
      own.kept /= 2;
      own.spacing *= 2;
      for (Index i = 1; i < own.kept; ++i) kept_.col(j * kKept + i) = kept_.col(j * kKept + 2 * i);
    }
    own.to_skip += own.spacing;
    return kept_.col(j * kKept + own.kept++).data();
  }

  Windows windows_;
  Index channels_x_;
  Index channels_;
  std::array<Octave, kCount> octaves_{};
  Matrix kept_;
  Matrix waiting_;
  Matrix tile_;
};

}  // namespace gaussib
