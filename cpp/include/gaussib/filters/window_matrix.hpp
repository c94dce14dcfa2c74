// The matrix of a series' windows as a linear operator, which is never formed.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "gaussib/linalg/fir.hpp"

#define GAUSSIB_KERNEL "gaussib/filters/window_matrix.inl"
#include "gaussib/simd/each_target.hpp"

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
  WindowMatrix(const ConstVectorMap& samples, std::vector<Index> offsets, Index taps,
               const std::vector<WindowRun>& runs)
      : samples_(samples.data()), offsets_(std::move(offsets)), taps_(taps) {
    if (offsets_.empty() || taps < 1) refuse("a window needs a channel and a sample");
    const auto [lowest, highest] = std::minmax_element(offsets_.begin(), offsets_.end());
    const Index most = round_up(std::clamp<Index>(16384 / channels(), 64, 1024), linalg::kFirBlock);
    for (const WindowRun& run : runs) {
      if (run.start + *lowest < 0 || run.start + *highest + run.count + taps - 1 > samples.size()) {
        refuse("the run of windows from ", run.start, " leaves the ", samples.size(), " samples");
      }
      for (Index done = 0; done < run.count; done += most) {
        const Index count = std::min(most, run.count - done);
        pieces_.push_back({run.start + done, count, count_});
        count_ += count;
        longest_ = std::max(longest_, round_up(count, linalg::kFirBlock));
      }
    }
  }

  Index count() const { return count_; }
  Index size() const { return taps_ * channels(); }

  /// out = filtersᵀ X, (filters x windows), plus `base` if that is not null.
  void apply(const ConstMatrixMap& filters, const double* base, double* out, int threads) const {
    if (filters.rows() != size()) {
      refuse("filters must have ", size(), " weights each; found ", filters.rows());
    }
    const Index k = filters.cols();
    parallel_for(piece_count(), pieces_per_chunk(k), threads, [&](Index begin, Index end) {
      Matrix signal = blank_signal();
      for (Index i = begin; i < end; ++i) {
        const Piece& piece = gather(i, signal);
        VectorMap result(out + piece.first * k, piece.count * k);
        GAUSSIB_DISPATCH(filter_bank)(signal.data(), signal.rows(), channels(), taps_,
                                      filters.data(), k, piece.count, result.data());
        if (base != nullptr) result += ConstVectorMap(base + piece.first * k, result.size());
      }
    });
  }

  /// X weightsᵀ, for any Eigen expression of (filters x windows).
  template <class Weights>
  Matrix adjoint(const Weights& weights, int threads) const {
    const Index k = weights.rows();
    const Index chunk = pieces_per_chunk(k);
    std::vector<Matrix> parts(static_cast<std::size_t>((piece_count() + chunk - 1) / chunk));
    parallel_for(piece_count(), chunk, threads, [&](Index begin, Index end) {
      Matrix part = Matrix::Zero(size(), k);
      Matrix signal = blank_signal();
      Vector row(longest_);
      for (Index i = begin; i < end; ++i) {
        const Piece& piece = gather(i, signal);
        const Index padded = round_up(piece.count, simd::kMaxWidth);
        row.segment(piece.count, padded - piece.count).setZero();
        for (Index f = 0; f < k; ++f) {
          row.head(piece.count) = weights.row(f).segment(piece.first, piece.count);
          GAUSSIB_DISPATCH(correlate_windows)(signal.data(), signal.rows(), channels(), taps_,
                                              row.data(), padded, part.col(f).data());
        }
      }
      parts[static_cast<std::size_t>(begin / chunk)] = std::move(part);
    });
    Matrix total = Matrix::Zero(size(), k);
    for (const Matrix& part : parts) total += part;
    return total;
  }

 private:
  struct Piece {
    Index start;  // in the samples
    Index count;
    Index first;  // among the windows
  };

  Index channels() const { return static_cast<Index>(offsets_.size()); }
  Index piece_count() const { return static_cast<Index>(pieces_.size()); }
  Matrix blank_signal() const { return Matrix::Zero(longest_ + taps_ - 1, channels()); }

  Index pieces_per_chunk(Index filters) const {
    const double nanoseconds = 0.05 * static_cast<double>(longest_ * (filters * size() + 20));
    return std::max(chunk_size(nanoseconds), piece_count() / 256);
  }

  const Piece& gather(Index index, Matrix& signal) const {
    const Piece& piece = pieces_[static_cast<std::size_t>(index)];
    Index channel = 0;
    for (const Index offset : offsets_) {
      std::copy_n(samples_ + offset + piece.start, piece.count + taps_ - 1, &signal(0, channel++));
    }
    return piece;
  }

  const double* samples_;
  std::vector<Index> offsets_;
  Index taps_;
  std::vector<Piece> pieces_;
  Index count_ = 0;
  Index longest_ = 0;
};

}  // namespace gaussib
