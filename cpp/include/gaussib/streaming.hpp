// An encoder that is fed one sample at a time, as a sensor in a simulator is.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "gaussib/encoder.hpp"

namespace gaussib {

/// Keeps the last `past` samples of a series, and encodes them. A step never allocates. The code is
/// NaN until the window is full, and while the window holds a NaN. One belongs to one thread at a
/// time, and copies are independent.
class GAUSSIB_API StreamingEncoder {
 public:
  /// Streams A (x - mean) for any matrix whose columns are `past` samples, newest first. An empty
  /// mean is zero.
  explicit StreamingEncoder(const MatrixIn& matrix, Index past = 1, const MatrixIn& mean = {});

  /// Streams an optimal encoder, over its own window and about its own mean.
  template <class Problem>
  explicit StreamingEncoder(const BasicEncoder<Problem>& encoder)
      : StreamingEncoder(encoder.view()) {}

  /// Reads the whole of a stream that holds to_text(), which is also what Python's encoders write.
  static StreamingEncoder read(std::istream& stream);

  /// The encoder to the last bit, without its samples: the line gaussib-encoder-1, then dimension,
  /// past and channels, then A by rows, and the mean.
  std::string to_text() const;

  /// The entries of a sample.
  Index channels() const { return channels_; }

  /// The samples in a window.
  Index past() const { return size_ / channels_; }

  /// The number of active modes, which `retune` may change.
  Index dimension() const { return dimension_; }

  /// The entries of a code: dimension(), unless the width is fixed.
  Index width() const { return fixed_width_ < 0 ? dimension_ : fixed_width_; }

  /// Gives every code this many entries from now on, whatever the encoder. Those past dimension()
  /// are modes with α = 0: they carry only the noise. An encoder of more modes is refused.
  void fix_width(Index width);

  /// Changes to another encoder of the same window, and keeps the samples. It allocates only for a
  /// wider code than any before. If it fails, the last encoder stays.
  template <class Problem>
  void retune(const BasicEncoder<Problem>& encoder, Status* status = nullptr) {
    adopt(encoder.view(), status);
  }

  /// Forgets the samples, as at the start of a trial.
  void reset();

  /// The code, without noise, of the window that ends with `sample`. It is valid until the next
  /// call. A sample that is refused is not kept.
  template <class Sample>
  ConstVectorMap step(const Eigen::DenseBase<Sample>& sample, Status* status = nullptr) {
    for (Index i = 0; i < channels_ && i < sample.size(); ++i) {
      sample_[static_cast<std::size_t>(i)] = static_cast<double>(sample(i));
    }
    advance(sample.size(), status);
    return {code_.data(), width()};
  }

  /// The same, with unit noise drawn from a standard random engine.
  template <class Sample, class Engine, class = typename Engine::result_type>
  ConstVectorMap step(const Eigen::DenseBase<Sample>& sample, Engine& engine,
                      Status* status = nullptr) {
    step(sample, status);
    detail::Noise(engine).add_to(code_.data(), width());
    return {code_.data(), width()};
  }

 private:
  explicit StreamingEncoder(const detail::EncoderView& encoder);
  void adopt(const detail::EncoderView& encoder, Status* status);
  void adopt(const detail::MatrixView& matrix, Index past, const detail::MatrixView& mean);
  void advance(Index sample_size, Status* status);

  Index channels_ = 0;
  Index size_ = 0;  // of a window
  Index dimension_ = 0;
  Index fixed_width_ = -1;
  Index newest_ = 0;
  std::vector<double> columns_;  // Aᵀ
  std::vector<double> mean_;
  std::vector<double> sample_;
  std::vector<double> history_;
  std::vector<double> code_;
};

}  // namespace gaussib
