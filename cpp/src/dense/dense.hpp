// One problem of any size and rank: every eigenvalue, and the vectors that are asked for.
#pragma once

#include <algorithm>
#include <type_traits>
#include <utility>

#include "dense/whitened.hpp"
#include "linalg/left_singular.hpp"

namespace gaussib {

/// With bounded sizes, it stays off the heap and finds all the vectors at once.
template <int MaxX = Eigen::Dynamic, int MaxY = Eigen::Dynamic>
class BasicDenseSource : public WhitenedSource<MaxX, MaxY> {
  static constexpr int kMaxModes = smaller_size(MaxX, MaxY);
  using Singular = std::conditional_t<kMaxModes == Eigen::Dynamic, linalg::LeftSingular,
                                      linalg::SmallLeftSingular<MaxX, MaxY>>;

 public:
  /// Keeps at most `modes` modes. `white_cross` may take a copy of N.
  explicit BasicDenseSource(const Covariances& given, Index modes = kAllModes, int threads = 0,
                            Matrix* white_cross = nullptr)
      : WhitenedSource<MaxX, MaxY>(given, threads), singular_(decompose(given, white_cross)) {
    find_modes(modes);
  }

  /// Takes over another source's factors of the same covariances.
  BasicDenseSource(WhitenedSource<MaxX, MaxY>&& factored, const Covariances& given, Index modes)
      : WhitenedSource<MaxX, MaxY>(std::move(factored)), singular_(decompose(given)) {
    find_modes(modes);
  }

  Route route(Index /*problem*/) const override { return Route::dense; }
  Sizes sizes() const override { return {this->x().size(), this->y().size(), kept_}; }

  Spectrum spectrum(Index /*problem*/) const override {
    return {correlations_.data(), eigenvalues_.data(), kept_, whole_spectrum()[kept_]};
  }

  double information(Index /*problem*/) const override { return whole_spectrum().information(); }

  void vectors(Index /*problem*/, View out) const override {
    if (out.cols() == 0) return;
    const ThreadLimit limit(this->threads());
    singular_.leading_vectors(out.topRows(this->x().rank()));
    linalg::by_columns(out, out.rows() * out.rows() / 2,
                       [this](const View& part) { this->x().to_filters(part); });
  }

 private:
  Singular decompose(const Covariances& given, Matrix* copy = nullptr) {
    const ThreadLimit limit(this->threads());
    return this->with_white_cross(given, [&](const ConstView& white) {
      if (copy != nullptr) *copy = white;
      return Singular(white, this->threads());
    });
  }

  void find_modes(Index modes) {
    const Index count = std::min(this->x().rank(), this->y().rank());
    BoundedVector<kMaxModes> squares(count);
    for (Index i = 0; i < count; ++i) squares[i] = singular_.square(i);
    correlations_.resize(count);
    eigenvalues_.resize(count);
    this->write_modes(
        squares, [this](const View& out) { singular_.leading_vectors(out); }, correlations_,
        eigenvalues_);
    kept_ = std::min(count, modes);
  }

  Spectrum whole_spectrum() const {
    return {correlations_.data(), eigenvalues_.data(), correlations_.size(), {}};
  }

  Singular singular_;
  BoundedVector<kMaxModes> correlations_;
  BoundedVector<kMaxModes> eigenvalues_;
  Index kept_ = 0;
};

extern template class BasicDenseSource<>;
extern template class BasicDenseSource<kMaxFixedSize, kMaxFixedSize>;

using DenseSource = BasicDenseSource<>;

/// Refuses sizes whose factors, whitened matrix and reduction would not fit in memory.
void require_dense_memory(Index size_x, Index size_y, const char* remedy);

}  // namespace gaussib
