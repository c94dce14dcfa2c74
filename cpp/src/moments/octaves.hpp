// How a recording's variance is spread over time scales, far beyond the reach of its windows.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "linalg/backend.hpp"
#include "moments/trial.hpp"

#define GAUSSIB_KERNEL "moments/octaves.inl"
#include "runtime/each_target.hpp"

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
        tile_(std::clamp<Index>(2048 / (channels_ + 1), 16, 512)),
        work_(channels_ * 2 * (tile_ + 1)) {}

  bool is_active() const { return channels_ > 0; }
  void clear() { octaves_ = {}; }

  /// The length of the stretches that octave j splits in two.
  static double scale(Index j) { return std::ldexp(2.0, static_cast<int>(j)); }

  void add(const Run& run) {
    if (!is_active()) return;
    for (Index done = 0; done < run.count; done += tile_) {
      Index count = std::min(tile_, run.count - done);
      const Index first = run.first + done;
      run.trial->series.copy_rows(first + windows_.first_x() + windows_.past - 1, count,
                                  sums(0, false).col(1).data());
      run.trial->source_y().copy_rows(first + windows_.first_y(), count,
                                      sums(0, true).col(1).data());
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

  /// octaves x modes: the variance that each octave gives to gainsᵀ z, or to gainsᵀ w.
  Matrix variances(const Matrix& gains, bool of_y) const {
    Index octaves = 0;
    while (octaves < kCount && octave(octaves).kept > 0) ++octaves;
    Matrix out(octaves, gains.cols());
    for (Index j = 0; j < octaves; ++j) {
      const Index count = octave(j).kept;
      Matrix projected(count, gains.cols());
      linalg::multiply(kept_.block(top(of_y), j * kKept, gains.rows(), count),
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

  struct Octave {
    Index kept = 0;
    Index spacing = 1;  // between the differences that are kept
    Index to_skip = 0;  // before the next
    Index waiting = 0;  // 1 if a sum waits for its neighbour
  };

  Octave& octave(Index j) { return octaves_[static_cast<std::size_t>(j)]; }
  const Octave& octave(Index j) const { return octaves_[static_cast<std::size_t>(j)]; }

  Index top(bool of_y) const { return of_y ? channels_x_ : 0; }

  // One side's sums on their way into octave j, from column 1. Column 0 is for the one that waits.
  MatrixMap sums(Index j, bool of_y) {
    const Index start = (j % 2 * channels_ + top(of_y)) * (tile_ + 1);
    return {&work_[start], of_y ? channels_ - channels_x_ : channels_x_, tile_ + 1};
  }

  // Takes `count` sums into octave j. Returns how many that gives to the next.
  Index pair_up(Index j, Index count) {
    Octave& own = octave(j);
    const Index first = 1 - own.waiting;
    const Index pairs = (own.waiting + count) / 2;
    own.waiting = (own.waiting + count) % 2;
    std::array<MatrixMap, 2> sides = {sums(j, false), sums(j, true)};
    for (const bool of_y : {false, true}) {
      MatrixMap& side = sides[of_y ? 1 : 0];
      auto waiting = waiting_.col(j).segment(top(of_y), side.rows());
      if (first == 0) side.col(0) = waiting;
      if (own.waiting == 1) waiting = side.col(count);
      GAUSSIB_DISPATCH(add_neighbours)(side.col(first).data(), side.rows(), pairs,
                                       sums(j + 1, of_y).col(1).data());
    }
    for (Index i = 0;; ++i) {
      const Index skipped = std::clamp<Index>(own.to_skip, 0, pairs - i);
      own.to_skip -= skipped;
      i += skipped;
      if (i == pairs) return pairs;
      double* place = admit(j, 1);
      for (const MatrixMap& side : sides) {
        VectorMap(place, side.rows()) = side.col(first + 2 * i) - side.col(first + 2 * i + 1);
        place += side.rows();
      }
    }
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
  Index tile_;
  Vector work_;
};

}  // namespace gaussib
