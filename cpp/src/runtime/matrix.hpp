// The matrix types that every layer shares. Storage is column-major.
#pragma once

#include <Eigen/Core>
#include <array>
#include <limits>
#include <memory>

#include "gaussib/matrix.hpp"

namespace gaussib {

using View = Eigen::Ref<Matrix>;
using VectorView = Eigen::Ref<Vector>;
using MatrixMap = Eigen::Map<Matrix>;
using VectorMap = Eigen::Map<Vector>;

/// A caller's matrix in any layout.
using StridedMap = Eigen::Map<const Matrix, 0, Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>>;

inline constexpr double kFloatEpsilon = std::numeric_limits<float>::epsilon();
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kLn2 = 0.693147180559945309417;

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

/// A caller's matrix as doubles: a view of it, or of a copy in `storage` if it holds floats.
StridedMap as_doubles(const StackView& view, Matrix& storage);

/// The same for a single row or column, whose entries become adjacent. `name` is for a refusal.
ConstVectorMap as_vector(const detail::MatrixView& view, const char* name, Vector& storage);

/// Refuses what is not a row or a column of `size` entries.
void require_vector(const detail::MatrixView& view, Index size, const char* name);

/// The relative error of a caller's entries.
template <class AnyView>
double precision_of(const AnyView& view) {
  return view.is_float ? kFloatEpsilon : kEpsilon;
}

/// A copy of a caller's matrix.
Matrix copy_of(const detail::MatrixView& view);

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
