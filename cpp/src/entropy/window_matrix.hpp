// The matrix of a series' windows as a linear operator, which is never formed.
#pragma once

#include <algorithm>
#include <functional>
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
               const std::vector<WindowRun>& runs);

  Index count() const { return count_; }
  Index size() const { return taps_ * channels(); }
  Index piece_count() const { return static_cast<Index>(pieces_.size()); }
  const Piece& piece(Index index) const { return pieces_[static_cast<std::size_t>(index)]; }

  /// How many pieces are worth a thread, for this many weights on each window.
  Index pieces_per_chunk(Index weights) const;

  void check_filters(const ConstMatrixMap& filters) const;

  /// One thread's products with the columns of X that belong to one piece.
  class Reader {
   public:
    explicit Reader(const WindowMatrix& x);

    /// out = filtersᵀ X, (filters x windows).
    void apply(Index index, const ConstMatrixMap& filters, double* out);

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
    Index gather(Index index);

    const WindowMatrix* x_;
    Matrix signal_;
    Vector row_;
  };

  /// out = filtersᵀ X, (filters x windows).
  void apply(const ConstMatrixMap& filters, double* out, int threads) const;

  /// X W, where write(piece, rows) gives a piece's rows of W, (windows x `columns`). The sum does
  /// not depend on the number of threads.
  Matrix adjoint(Index columns, const std::function<void(const Piece&, View)>& write) const;
  static constexpr Index kMostAdjointParts = 8;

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
