#include "entropy/window_matrix.hpp"

#include <numeric>

namespace gaussib {

WindowMatrix::WindowMatrix(const ConstVectorMap& samples, std::vector<Index> offsets, Index taps,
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

Index WindowMatrix::pieces_per_chunk(Index weights) const {
  const double nanoseconds = 0.05 * static_cast<double>(longest_ * (weights + 20));
  return std::max(chunk_size(nanoseconds), piece_count() / 256);
}

void WindowMatrix::check_filters(const ConstMatrixMap& filters) const {
  if (filters.rows() != size()) {
    refuse("filters must have ", size(), " weights each; found ", filters.rows());
  }
}

WindowMatrix::Reader::Reader(const WindowMatrix& x)
    : x_(&x), signal_(Matrix::Zero(x.longest_ + x.taps_ - 1, x.channels())), row_(x.longest_) {}

void WindowMatrix::Reader::apply(Index index, const ConstMatrixMap& filters, double* out) {
  const Index count = gather(index);
  GAUSSIB_DISPATCH(filter_bank)(signal_.data(), signal_.rows(), x_->channels(), x_->taps_,
                                filters.data(), filters.cols(), count, out);
}

Index WindowMatrix::Reader::gather(Index index) {
  const Piece& piece = x_->piece(index);
  Index channel = 0;
  for (const Index offset : x_->offsets_) {
    std::copy_n(x_->samples_ + offset + piece.start, piece.count + x_->taps_ - 1,
                &signal_(0, channel++));
  }
  return piece.count;
}

void WindowMatrix::apply(const ConstMatrixMap& filters, double* out, int threads) const {
  check_filters(filters);
  const Index chunk = pieces_per_chunk(filters.size());
  parallel_for(piece_count(), chunk, threads, [&](Index begin, Index end) {
    Reader reader(*this);
    for (Index i = begin; i < end; ++i) {
      reader.apply(i, filters, out + piece(i).first * filters.cols());
    }
  });
}

Matrix WindowMatrix::adjoint(Index columns,
                             const std::function<void(const Piece&, View)>& write) const {
  const Index chunk =
      std::max(pieces_per_chunk(size() * columns), piece_count() / kMostAdjointParts + 1);
  const Matrix zero = Matrix::Zero(size(), columns);
  std::vector<Matrix> parts(static_cast<std::size_t>((piece_count() + chunk - 1) / chunk), zero);
  parallel_for(piece_count(), chunk, 0, [&](Index begin, Index end) {
    Reader reader(*this);
    Matrix weights(longest_, columns);
    for (Index i = begin; i < end; ++i) {
      write(piece(i), weights.topRows(piece(i).count));
      reader.add_adjoint(i, weights.topRows(piece(i).count).transpose(),
                         parts[static_cast<std::size_t>(begin / chunk)]);
      if (i % 16 == 15) check_interrupt();
    }
  });
  return std::accumulate(parts.begin(), parts.end(), zero);
}

}  // namespace gaussib
