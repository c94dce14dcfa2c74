// The matrix of a series' windows as a linear operator, which is never formed.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "linalg/fir.hpp"

#define GAUSSIB_KERNEL "entropy/window_matrix.inl"
#include "runtime/each_target.hpp"

namespace gaussib {

/// `count` consecutive windows, the first of which has its oldest sample at `start`.
struct WindowRun {
  Index start;
  Index count;
};

/// X, (taps channels) x windows, newest sample first. Sample t of channel c is
/// samples[offsets[c] + t], so overlapping patches of a movie can share their pixels.
/// The samples are viewed, not copied.
class WindowMatrix {
 public:
  /// Consecutive windows that are worked on together. The runs alone decide the pieces.
  struct Piece {
    Index start;  // in the samples
    Index count;
    Index first;  // among the windows
  };

  WindowMatrix(const ConstVectorMap& samples, std::vector<Index> offsets, Index taps,
               const std::vector<WindowRun>& runs)
      : samples_(samples.data()), offsets_(std::move(offsets)), taps_(taps) {
    constexpr Index kLongestPiece = 1024;
    if (offsets_.empty() || taps < 1) refuse("a window needs a channel and a sample");
    const auto [lowest, highest] = std::minmax_element(offsets_.begin(), offsets_.end());
    for (const WindowRun& run : runs) {
      if (run.start + *lowest < 0 || run.start + *highest + run.count + taps - 1 > samples.size()) {
        refuse("the run of windows from ", run.start, " leaves the ", samples.size(), " samples");
      }
      for (Index done = 0; done < run.count; done += kLongestPiece) {
        const Index count = std::min(kLongestPiece, run.count - done);
        pieces_.push_back({run.start + done, count, count_});
        count_ += count;
        longest_ = std::max(longest_, round_up(count, linalg::kFirBlock));
      }
    }
  }

  Index count() const { return count_; }
  Index size() const { return taps_ * channels(); }
  Index piece_count() const { return static_cast<Index>(pieces_.size()); }
  const Piece& piece(Index index) const { return pieces_[static_cast<std::size_t>(index)]; }

  /// How many pieces are worth a thread, for this many weights on each window.
  Index pieces_per_chunk(Index weights) const {
    const double nanoseconds = 0.05 * static_cast<double>(longest_ * (weights + 20));
    return std::max(chunk_size(nanoseconds), piece_count() / 256);
  }

  void check_filters(const ConstMatrixMap& filters) const {
    if (filters.rows() != size()) {
      refuse("filters must have ", size(), " weights each; found ", filters.rows());
    }
  }

  /// One thread's products with the columns of X that belong to one piece.
  class Reader {
   public:
    explicit Reader(const WindowMatrix& x)
        : x_(&x), signal_(Matrix::Zero(x.longest_ + x.taps_ - 1, x.channels())), row_(x.longest_) {}

    /// out = filtersᵀ X, (filters x windows).
    void apply(Index index, const ConstMatrixMap& filters, double* out) {
      const Index count = gather(index);
      GAUSSIB_DISPATCH(filter_bank)(signal_.data(), signal_.rows(), x_->channels(), x_->taps_,
                                    filters.data(), filters.cols(), count, out);
    }

    /// total += X weightsᵀ, for an Eigen expression of (filters x windows).
    template <class Weights>
    void add_adjoint(Index index, const Weights& weights, View total) {
      const Index count = gather(index);
      const Index padded = round_up(count, simd::kMaxWidth);
      row_.segment(count, padded - count).setZero();
      for (Index f = 0; f < weights.rows(); ++f) {
        row_.head(count) = weights.row(f);
        GAUSSIB_DISPATCH(correlate_windows)(signal_.data(), signal_.rows(), x_->channels(),
                                            x_->taps_, row_.data(), padded, total.col(f).data());
      }
    }

   private:
    Index gather(Index index) {
      const Piece& piece = x_->piece(index);
      Index channel = 0;
      for (const Index offset : x_->offsets_) {
        std::copy_n(x_->samples_ + offset + piece.start, piece.count + x_->taps_ - 1,
                    &signal_(0, channel++));
      }
      return piece.count;
    }

    const WindowMatrix* x_;
    Matrix signal_;
    Vector row_;
  };

  /// out = filtersᵀ X, (filters x windows).
  void apply(const ConstMatrixMap& filters, double* out, int threads) const {
    check_filters(filters);
    const Index chunk = pieces_per_chunk(filters.size());
    parallel_for(piece_count(), chunk, threads, [&](Index begin, Index end) {
      Reader reader(*this);
      for (Index i = begin; i < end; ++i) {
        reader.apply(i, filters, out + piece(i).first * filters.cols());
      }
    });
  }

 private:
  Index channels() const { return static_cast<Index>(offsets_.size()); }

  const double* samples_;
  std::vector<Index> offsets_;
  Index taps_;
  std::vector<Piece> pieces_;
  Index count_ = 0;
  Index longest_ = 0;
};

}  // namespace gaussib
