// The entropy of a sample that is blurred by unit Gaussian noise, and its gradient.
//
// Each point is spread over a grid by a cubic B-spline, which keeps its mean and adds the same
// variance, step²/3, wherever it falls. A Gaussian convolution adds the rest of the unit variance.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <utility>
#include <vector>

#include "runtime/lanes.hpp"
#include "runtime/memory.hpp"
#include "runtime/parallel.hpp"

namespace gaussib {

inline constexpr Index kMostBlurredDimensions = 3;
inline constexpr Index kMostGridCells = Index{1} << 25;

/// The points spread over more than kMostGridCells cells.
struct GridTooLarge : std::invalid_argument {
  GridTooLarge();
};

namespace detail {

inline constexpr Index kGridBlock = 32;

/// Cell (i₀, i₁, …) lies at step (first + i) and is stored at Σ strides i.
struct EntropyGrid {
  double step;
  Index reach;  // of the Gaussian, in cells
  Index first[kMostBlurredDimensions];
  Index strides[kMostBlurredDimensions];
  Index cells;
};

}  // namespace detail
}  // namespace gaussib

#define GAUSSIB_KERNEL "entropy/blurred_entropy.inl"
#include "runtime/each_target.hpp"

namespace gaussib {
namespace detail {

template <Index K>
class BlurredEntropy {
 public:
  BlurredEntropy(double* points, Index count, int threads)
      : points_(points), count_(count), threads_(threads) {
    const double variance = 1 / (kStep * kStep) - 1.0 / 3;  // in cells²
    grid_.step = kStep;
    grid_.reach = static_cast<Index>(std::ceil(5.5 * std::sqrt(variance)));
    const auto distances = Eigen::ArrayXd::LinSpaced(grid_.reach + 1, 0, double(grid_.reach));
    kernel_ = (distances.square() * (-0.5 / variance)).exp();
    kernel_ /= 2 * kernel_.sum() - 1;
  }

  double bits(bool with_gradient) {
    if (!lay_grid(std::clamp(8 * count_, Index{1} << 16, kMostGridCells))) {
      for (Index axis = 0; axis < K; ++axis) close_gaps(axis);
      if (!lay_grid(kMostGridCells)) throw GridTooLarge();
    }
    guard_ = round_up(grid_.reach * grid_.strides[K - 1], kGridBlock);
    cells_ = blank_grid();
    spare_ = blank_grid();
    bin();
    blur();
    const auto count = static_cast<double>(count_);
    const double mean_log = take_logs() / count + std::log(kFloor / count);
    if (with_gradient) {
      blur();
      parallel_for(count_, kPointsPerChunk, threads_, [&](Index begin, Index end) {
        GAUSSIB_DISPATCH(slopes_at_points<K>)(grid_, cells_.data() + guard_,
                                              -1 / (count * kStep * kLn2), points_ + begin * K,
                                              end - begin);
      });
    }
    constexpr double kNoiseNats = 1.4189385332046727;  // ½ log(2πe)
    return (K * (std::log(kStep) - kNoiseNats) - mean_log) / kLn2;
  }

 private:
  static constexpr double kStep = K == 1 ? 0.5 : 0.75;
  static constexpr double kFloor = 1e-30;  // of a cell's mass, so that its logarithm is finite
  static constexpr Index kPointsPerChunk = 65536 >> (2 * (K - 1));
  static constexpr Index kCellsPerChunk = 2048 * kGridBlock;

  Buffer<> blank_grid() const {
    Buffer<> grid(grid_.cells + 2 * guard_);
    parallel_for(grid.size(), 16 * kCellsPerChunk, threads_,
                 [&](Index begin, Index end) { std::fill(&grid[begin], grid.data() + end, 0.0); });
    return grid;
  }

  /// False if the grid would need more than `most` cells.
  bool lay_grid(Index most) {
    constexpr Index kChunk = 262144;
    Matrix lows = Matrix::Constant(K, (count_ + kChunk - 1) / kChunk, kInfinity);
    Matrix highs = -lows;
    parallel_for(count_, kChunk, threads_, [&](Index begin, Index end) {
      GAUSSIB_DISPATCH(widen_range<K>)(points_ + begin * K, end - begin, &lows(0, begin / kChunk),
                                       &highs(0, begin / kChunk));
    });
    if (!highs.allFinite()) refuse("the filtered series holds NaN or infinity");
    const auto margin = static_cast<double>(grid_.reach + 3);
    double cells = 1;
    for (Index axis = 0; axis < K; ++axis) {
      const double first = std::floor(lows.row(axis).minCoeff() / kStep) - margin;
      const double last = std::ceil(highs.row(axis).maxCoeff() / kStep) + margin;
      grid_.strides[axis] = static_cast<Index>(cells);
      cells *= last - first + 1;
      if (cells > static_cast<double>(most) || std::abs(first) > 1e9) return false;
      grid_.first[axis] = static_cast<Index>(first);
    }
    grid_.cells = round_up(static_cast<Index>(cells), kGridBlock);
    return true;
  }

  /// Points farther apart than the blur reaches do not interact, so the empty stretches that
  /// outliers leave along an axis can be cut out, with no change to the entropy or its gradient.
  void close_gaps(Index axis) {
    const double width = kStep * static_cast<double>(2 * grid_.reach + 6);
    auto values = MatrixMap(points_, K, count_).row(axis);
    std::vector<double> occupied;
    std::array<double, 1024> recent;  // spares the sort most of its duplicates
    recent.fill(kNaN);
    for (const double value : values) {
      const double block = std::floor(value / width);
      double& slot = recent[std::abs(block) < 1e9 ? static_cast<Index>(block) & 1023 : 0];
      if (slot != block) occupied.push_back(slot = block);
    }
    std::sort(occupied.begin(), occupied.end());
    occupied.erase(std::unique(occupied.begin(), occupied.end()), occupied.end());
    std::vector<double> moved(occupied.size(), 0);
    for (std::size_t i = 1; i < occupied.size(); ++i) {
      moved[i] = moved[i - 1] + std::min(occupied[i] - occupied[i - 1], 2.0);
    }
    if (occupied.back() - occupied[0] == moved.back() && std::abs(occupied[0]) < 1e6) return;
    for (double& value : values) {
      const double block = std::floor(value / width);
      const auto found = std::lower_bound(occupied.begin(), occupied.end(), block);
      value = (value / width - block + moved[found - occupied.begin()]) * width;
    }
  }

  /// Parts of the sample get grids of their own, unless that costs more than it saves.
  void bin() {
    const Index parts =
        std::clamp<Index>(std::min(count_ / kPointsPerChunk, count_ / grid_.cells), 1, 16);
    const Index chunk = (count_ + parts - 1) / parts;
    Matrix others = Matrix::Zero(grid_.cells, parts - 1);
    parallel_for(count_, chunk, threads_, [&](Index begin, Index end) {
      double* cells = begin == 0 ? cells_.data() + guard_ : &others(0, begin / chunk - 1);
      GAUSSIB_DISPATCH(bin_points<K>)(grid_, points_ + begin * K, end - begin, cells);
    });
    for (const auto& other : others.colwise()) VectorMap(&cells_[guard_], grid_.cells) += other;
  }

  /// The margins keep one row of the flat grid from leaking into the next.
  void blur() {
    for (Index axis = 0; axis < K; ++axis) {
      parallel_for(grid_.cells, kCellsPerChunk, threads_, [&](Index begin, Index end) {
        GAUSSIB_DISPATCH(blur_cells)(cells_.data() + guard_ + begin, grid_.strides[axis],
                                     kernel_.data(), grid_.reach, end - begin,
                                     spare_.data() + guard_ + begin);
      });
      std::swap(cells_, spare_);
    }
  }

  double take_logs() {
    Vector sums((grid_.cells + kCellsPerChunk - 1) / kCellsPerChunk);
    parallel_for(grid_.cells, kCellsPerChunk, threads_, [&](Index begin, Index end) {
      sums[begin / kCellsPerChunk] =
          GAUSSIB_DISPATCH(log_cells)(cells_.data() + guard_ + begin, end - begin, kFloor);
    });
    return sums.sum();
  }

  double* points_;
  Index count_;
  int threads_;
  EntropyGrid grid_{};
  Vector kernel_;
  Index guard_ = 0;  // zeros before and after the cells
  Buffer<> cells_;
  Buffer<> spare_;
};

}  // namespace detail

/// h(U + ξ) - h(ξ) in bits, for U drawn from the columns of `points` and ξ of unit covariance.
/// `points` is overwritten: with the gradient, if that is asked for.
double blurred_entropy(MatrixMap points, bool with_gradient, int threads = 0);

}  // namespace gaussib
