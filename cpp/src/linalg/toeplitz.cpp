#include "linalg/toeplitz.hpp"

namespace gaussib::linalg {

BlockToeplitz::BlockToeplitz(Index down, Index across, Index height, Index width)
    : down_(down),
      across_(across),
      width_(width),
      blocks_(Matrix::Zero(height, width * (down + across - 1))) {}

Matrix BlockToeplitz::first_block_column() const {
  Matrix out(rows(), width_);
  for (Index i = 0; i < down_; ++i) out.middleRows(i * height(), height()) = diagonal(i);
  return out;
}

void BlockToeplitz::write(View out) const {
  Matrix tall((down_ + across_ - 1) * height(), width_);  // Each block column is a part of it.
  for (Index k = 1 - across_; k < down_; ++k) {
    tall.middleRows((k + across_ - 1) * height(), height()) = diagonal(k);
  }
  for (Index j = 0; j < across_; ++j) {
    out.middleCols(j * width_, width_) = tall.middleRows((across_ - 1 - j) * height(), rows());
  }
}

FastToeplitz::FastToeplitz(const BlockToeplitz& a)
    : fourier_(power_of_two_from((a.down() + a.across()) / 2), kPi / 2),
      height_(a.height()),
      width_(a.width()),
      gains_(Eigen::MatrixXcd::Zero(height_ * width_, fourier_.length())) {
  const Index n = fourier_.length();
  for (Index k = 1 - a.across(); k < a.down(); ++k) {
    const Index place = k < 0 ? k + 2 * n : k;  // x²ⁿ = -1
    const double scale = (k < 0 ? -1.0 : 1.0) / static_cast<double>(n);
    const ConstVectorMap entries(a.diagonal(k).data(), gains_.rows());
    if (place < n) {
      gains_.col(place).real() = scale * entries;
    } else {
      gains_.col(place - n).imag() = scale * entries;
    }
  }
  fourier_.forward(gains_);
}

void FastToeplitz::times(Op op, const ConstView& b, View out, Buffer<>& work) const {
  const Index n = fourier_.length();
  const Index needed = 2 * n * (height_ + width_) * simd::kMaxWidth;
  if (work.size() < needed) work = Buffer<>(needed);
  Convolution job{n,       fourier_.roots(), gains_.data(), 1,          1,
                  height_, height_,          width_,        out.rows(), b.rows()};
  if (op == Op::transposed) {
    job.sign = -1;
    std::swap(job.out_step, job.in_step);
    std::swap(job.out_channels, job.in_channels);
  }
  GAUSSIB_DISPATCH(convolve_columns)(job, b.data(), b.outerStride(), out.data(), out.outerStride(),
                                     b.cols(), work.data());
}

void BlockToeplitz::times(const ConstView& b, View out) const {
  constexpr Index kWorthFourier = 48;
  if (std::min(down_, across_) >= kWorthFourier) {
    Buffer<> work;
    FastToeplitz(*this).times(Op::plain, b, out, work);
    return;
  }
  if (b.cols() > height() && rows() * cols() <= 65536) {  // A block row is too thin for the BLAS.
    Scratch dense(rows(), cols());
    write(dense);
    multiply(dense, Op::plain, b, Op::plain, out);
    return;
  }
  for (Index i = 0; i < down_; ++i) {
    multiply(block_row(i), Op::plain, b, Op::plain, out.middleRows(i * height(), height()));
  }
}

SplitProduct::SplitProduct(BlockToeplitz a, Matrix b)
    : high_(a.rows(), b.cols()), low_(a.rows(), b.cols()) {
  MatrixMap samples(b.data(), a.width(), b.size() / a.width());
  const Vector b_steps = to_steps(samples);
  a.blocks() *= b_steps.replicate(a.down() + a.across() - 1, 1).asDiagonal();
  const Vector steps = to_steps(a.blocks()).replicate(a.down(), 1);
  BlockToeplitz whole = a;
  whole.blocks() = a.blocks().array().rint();
  a.blocks() -= whole.blocks();

  Matrix parts(b.rows(), 2 * b.cols());
  parts << b.array().rint(), b.array() - b.array().rint();
  Matrix products(a.rows(), parts.cols());
  whole.times(parts, products);
  a.times(b, low_);
  high_ = steps.asDiagonal() * products.leftCols(b.cols()).array().rint().matrix();
  low_ = steps.asDiagonal() * (low_ + products.rightCols(b.cols()));
}

Matrix SplitProduct::less(const SplitProduct& other) const {
  return (high_ - other.high_) + (low_ - other.low_);
}

Vector SplitProduct::to_steps(View rows) {
  Vector steps = rows.cwiseAbs().rowwise().maxCoeff();
  for (double& step : steps) step = std::ldexp(1.0, std::ilogb(std::max(step, 1e-290)) - 10);
  rows = steps.cwiseInverse().asDiagonal() * rows;
  return steps;
}

void reverse_blocks(View a, Index height) {
  for (Index j = 0; j < a.cols(); ++j) {
    double* column = a.col(j).data();
    for (Index low = 0, high = a.rows() - height; low < high; low += height, high -= height) {
      std::swap_ranges(column + low, column + low + height, column + high);
    }
  }
}

void reverse_column_blocks(View a, Index width) {
  for (Index low = 0, high = a.cols() - width; low < high; low += width, high -= width) {
    a.middleCols(low, width).swap(a.middleCols(high, width));
  }
}

}  // namespace gaussib::linalg
