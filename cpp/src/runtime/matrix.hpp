// The matrix types that every layer shares. Storage is column-major.
#pragma once

#include <Eigen/Core>
#include <array>
#include <limits>
#include <memory>

namespace gaussib {

using Index = Eigen::Index;
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

using View = Eigen::Ref<Matrix>;
using ConstView = Eigen::Ref<const Matrix>;
using VectorView = Eigen::Ref<Vector>;
using ConstVectorView = Eigen::Ref<const Vector>;
using MatrixMap = Eigen::Map<Matrix>;
using ConstMatrixMap = Eigen::Map<const Matrix>;
using VectorMap = Eigen::Map<Vector>;
using ConstVectorMap = Eigen::Map<const Vector>;

/// A caller's matrix in any layout.
using StridedMap = Eigen::Map<const Matrix, 0, Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>>;

inline constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kLn2 = 0.693147180559945309417;

/// A matrix of run-time size that lives on the stack unless a bound is Eigen::Dynamic.
/// A bound of 1 becomes 2, since Eigen makes single rows row-major.
template <int MaxRows, int MaxCols>
using Bounded = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::ColMajor,
                              MaxRows == 1 ? 2 : MaxRows, MaxCols == 1 ? 2 : MaxCols>;

template <int MaxSize, class Scalar = double>
using BoundedVector = Eigen::Matrix<Scalar, Eigen::Dynamic, 1, Eigen::ColMajor, MaxSize, 1>;

constexpr int smaller_size(int a, int b) {
  if (a == Eigen::Dynamic || b == Eigen::Dynamic) return Eigen::Dynamic;
  return a < b ? a : b;
}

constexpr Index round_up(Index size, Index multiple) {
  return (size + multiple - 1) / multiple * multiple;
}

/// Views any Eigen matrix of doubles that has storage of its own.
template <class Dense>
StridedMap strided(const Dense& matrix) {
  return {matrix.data(), matrix.rows(), matrix.cols(), {matrix.colStride(), matrix.rowStride()}};
}

/// An uninitialised temporary that stays off the heap up to 16 x 16.
class Scratch : public MatrixMap {
 public:
  Scratch(Index rows, Index cols) : MatrixMap(nullptr, rows, cols) {
    if (rows * cols > kLocal) heap_.resize(rows * cols);
    m_data = rows * cols > kLocal ? heap_.data() : local_.data();
  }
  Scratch(const Scratch&) = delete;
  using MatrixMap::operator=;

 private:
  static constexpr Index kLocal = 256;
  std::array<double, kLocal> local_;
  Vector heap_;
};

}  // namespace gaussib
