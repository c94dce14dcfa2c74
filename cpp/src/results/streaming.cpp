#include "gaussib/streaming.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/errors.hpp"
#include "runtime/memory.hpp"
#include "runtime/text.hpp"

namespace gaussib {

namespace {

constexpr const char* kEncoderFormat = "gaussib-encoder-1";

/// A, as a view of Aᵀ.
auto matrix_of(const detail::EncoderView& encoder) {
  if (std::isnan(encoder.point.rate)) refuse("the encoder is that of a call that failed");
  const Index size = encoder.problem.outline.size_x;
  return ConstMatrixMap(encoder.columns, size, static_cast<Index>(encoder.point.dimension))
      .transpose();
}

void grow(std::vector<double>& values, Index size) {
  values.resize(std::max(values.size(), static_cast<std::size_t>(size)));
}

}  // namespace

StreamingEncoder::StreamingEncoder(const MatrixIn& matrix, Index past, const MatrixIn& mean) {
  if (past < 1 || matrix.cols == 0 || matrix.cols % past != 0) {
    refuse("the ", matrix.cols, " columns of matrix are not past = ", past, " whole samples");
  }
  size_ = matrix.cols;
  channels_ = size_ / past;
  grow(mean_, size_);
  grow(sample_, channels_);
  grow(history_, 2 * size_);
  reset();
  adopt(matrix, past, mean);
}

StreamingEncoder::StreamingEncoder(const detail::EncoderView& encoder)
    : StreamingEncoder(matrix_of(encoder), encoder.problem.past(),
                       encoder.problem.mean_x().vector()) {}

StreamingEncoder StreamingEncoder::read(std::istream& stream) {
  TextReader text(stream, kEncoderFormat, "encoder");
  const Index dimension = text.size(0);
  const Index past = text.size(1);
  const Index channels = text.size(1);
  const Matrix matrix = text.matrix(dimension, past * channels);
  const Matrix mean = text.matrix(1, past * channels);
  text.require_end();
  return StreamingEncoder(matrix, past, mean);
}

std::string StreamingEncoder::to_text() const {
  const ConstMatrixMap columns(columns_.data(), size_, dimension_);
  const ConstMatrixMap mean(mean_.data(), 1, size_);
  if (!columns.allFinite() || !mean.allFinite()) refuse("the encoder holds NaN or infinity");
  return write_text(kEncoderFormat, {dimension_, past(), channels_},
                    {strided(columns.transpose()), strided(mean)});
}

void StreamingEncoder::fix_width(Index width) {
  if (width < dimension_)
    refuse("width must be at least the dimension, ", dimension_, "; found ", width);
  require_memory(static_cast<double>(width) * static_cast<double>(size_), "the encoder",
                 "use a smaller width");
  grow(columns_, size_ * width);
  grow(code_, width);
  fixed_width_ = width;
}

void StreamingEncoder::reset() { std::fill(history_.begin(), history_.end(), kNaN); }

void StreamingEncoder::adopt(const detail::EncoderView& encoder, Status* status) {
  report_to(status, [&] {
    adopt(detail::MatrixView::of(matrix_of(encoder)), encoder.problem.past(),
          detail::MatrixView::of(encoder.problem.mean_x().vector()));
  });
}

void StreamingEncoder::adopt(const detail::MatrixView& matrix, Index past,
                             const detail::MatrixView& mean) {
  if (matrix.cols != size_ || past != this->past()) {
    refuse("the encoder must take past = ", this->past(), " samples of ", channels_,
           " channels; found past = ", past, " and ", matrix.cols, " variables");
  }
  if (mean.size() != 0) require_vector(mean, size_, "mean");
  if (fixed_width_ >= 0 && matrix.rows > fixed_width_) {
    refuse("the encoder has ", matrix.rows, " active modes, but the width is fixed at ",
           fixed_width_, "; fix a larger one, or ask for a lower rate");
  }
  grow(columns_, matrix.size());
  grow(code_, matrix.rows);
  dimension_ = matrix.rows;
  MatrixMap columns(columns_.data(), size_, dimension_);
  for (Index j = 0; j < size_; ++j) {
    mean_[static_cast<std::size_t>(j)] = mean.size() != 0 ? mean[j] : 0;
    for (Index i = 0; i < dimension_; ++i) columns(j, i) = matrix(i, j);
  }
}

void StreamingEncoder::advance(Index sample_size, Status* status) {
  double* code = code_.data();
  if (sample_size != channels_) {
    std::fill_n(code, width(), kNaN);
    report_to(status,
              [&] { refuse("sample must have ", channels_, " channels; found ", sample_size); });
    return;
  }
  // Each sample is kept twice, so that every window is contiguous.
  newest_ = (newest_ == 0 ? size_ : newest_) - channels_;
  double* newest = history_.data() + newest_;
  for (Index c = 0; c < channels_; ++c)
    newest[c] = newest[size_ + c] = sample_[static_cast<std::size_t>(c)];
  const auto centred = ConstVectorMap(newest, size_) - ConstVectorMap(mean_.data(), size_);
  const ConstMatrixMap columns(columns_.data(), size_, dimension_);
  for (Index i = 0; i < dimension_; ++i) code[i] = columns.col(i).dot(centred);
  // A row of zeros gives NaN for a window that holds one, as the other rows do.
  if (width() > dimension_) std::fill(code + dimension_, code + width(), 0 * centred.sum() + 0.0);
}

}  // namespace gaussib
