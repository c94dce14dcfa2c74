// A few of a recording's windows, from which to tell how long a rhythm keeps its phase.
#pragma once

#include <algorithm>
#include <array>

#include "linalg/backend.hpp"
#include "moments/trial.hpp"

namespace gaussib {

/// Excerpt j holds the first kKept of every 8^j-th window, as X and then Y, each oldest first.
class Excerpts {
 public:
  static constexpr Index kCount = 6;
  static constexpr Index kKept = 256;
  static constexpr Index kRatio = 8;

  /// An inactive one holds nothing and ignores what it is given.
  Excerpts(const Stacking& stacking, bool active)
      : stacking_(stacking),
        windows_(active ? stacking.size_x() + stacking.size_y() : 0, kCount * kKept) {}

  bool is_active() const { return windows_.rows() > 0; }
  Index kept(Index j) const { return excerpts_[static_cast<std::size_t>(j)].kept; }
  void clear() { excerpts_ = {}; }

  void add(const Run& run) {
    if (!is_active()) return;
    const Windows& shape = stacking_.windows();
    for (Index j = 0, spacing = 1; j < kCount; ++j, spacing *= kRatio) {
      auto& [kept, next] = excerpt(j);
      for (; kept < kKept && next < run.count; next += spacing) {
        double* out = windows_.col(j * kKept + kept++).data();
        run.trial->series.copy_rows(run.first + next + shape.first_x(), shape.past, out);
        run.trial->source_y().copy_rows(run.first + next + shape.first_y(), shape.future,
                                        out + stacking_.size_x());
      }
      next = std::max<Index>(next - run.count, 0);
    }
  }

  void add(const Excerpts& other) {
    for (Index j = 0; j < kCount; ++j) {
      const Index count = std::min(other.kept(j), kKept - kept(j));
      windows_.middleCols(j * kKept + kept(j), count) = other.windows_.middleCols(j * kKept, count);
      excerpt(j) = {kept(j) + count, other.excerpts_[static_cast<std::size_t>(j)].next};
    }
  }

  /// kept x modes: vᵀ X or wᵀ Y along excerpt j. The vectors may be those of shorter windows.
  Matrix projections(Index j, const Matrix& vectors, bool of_y) const {
    Matrix oldest_first = vectors;
    if (!of_y) {
      const Index channels = stacking_.channels_x();
      for (Index top = 0; top < vectors.rows(); top += channels) {
        oldest_first.middleRows(vectors.rows() - channels - top, channels) =
            vectors.middleRows(top, channels);
      }
    }
    const Index top = stacking_.size_x() - (of_y ? 0 : vectors.rows());
    Matrix out(kept(j), vectors.cols());
    linalg::multiply(windows_.block(top, j * kKept, vectors.rows(), kept(j)),
                     linalg::Op::transposed, oldest_first, linalg::Op::plain, out);
    return out;
  }

  /// As Block::transfer.
  template <class Archive>
  void transfer(Archive& archive) {
    for (Index j = 0; is_active() && j < kCount; ++j) {
      archive(excerpt(j).kept, 0, kKept);
      archive(excerpt(j).next, 0, Index{1} << 52);
      archive(windows_.col(j * kKept).data(), kept(j) * windows_.rows());
    }
  }

 private:
  struct Excerpt {
    Index kept = 0;
    Index next = 0;  // the windows to skip before one is kept
  };

  Excerpt& excerpt(Index j) { return excerpts_[static_cast<std::size_t>(j)]; }

  Stacking stacking_;
  std::array<Excerpt, kCount> excerpts_{};
  Matrix windows_;
};

}  // namespace gaussib
