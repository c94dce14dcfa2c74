// The matrix types of the interface. Storage is column-major, and a series is time x channels.
#pragma once

#include <limits>
#include <vector>

#include "gaussib/detail/boundary.hpp"

namespace gaussib {

/// Short names for Eigen's types. They are those of your own Eigen.
using Index = Eigen::Index;
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using ConstView = Eigen::Ref<const Matrix>;
using ConstVectorView = Eigen::Ref<const Vector>;
using ConstMatrixMap = Eigen::Map<const Matrix>;
using ConstVectorMap = Eigen::Map<const Vector>;

/// A matrix of run-time size that lives on the stack, unless a bound is Eigen::Dynamic. A bound of
/// 1 becomes 2, since Eigen makes single rows row-major.
template <int MaxRows, int MaxCols>
using Bounded = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::ColMajor,
                              MaxRows == 1 ? 2 : MaxRows, MaxCols == 1 ? 2 : MaxCols>;

/// The same for a vector.
template <int MaxSize, class Scalar = double>
using BoundedVector = Eigen::Matrix<Scalar, Eigen::Dynamic, 1, Eigen::ColMajor, MaxSize, 1>;

/// The relative error of a double: the default for every `precision`.
inline constexpr double kEpsilon = std::numeric_limits<double>::epsilon();

/// The type of a matrix or vector argument. Pass any Eigen matrix, array or expression of real
/// numbers. Doubles and floats in memory are read where they lie, in any layout. Anything else is
/// evaluated first, which allocates only above 256 entries.
class MatrixIn : public detail::MatrixView {
 public:
  /// 0 x 0, which stands for an argument's default.
  MatrixIn() {}  // NOLINT(modernize-use-equals-default): that would let {} clear local_

  template <class Dense>
  MatrixIn(const Eigen::DenseBase<Dense>& matrix) {
    if constexpr (detail::kIsViewable<Dense>) {
      MatrixView::operator=(of(matrix.derived()));
    } else {
      // Floats stay floats, since their precision decides what counts as rounding.
      using Scalar = std::conditional_t<detail::kHoldsFloats<Dense>, float, double>;
      const auto count = static_cast<std::size_t>(matrix.size());
      if (count > kLocal) heap_.reset(new unsigned char[count * sizeof(Scalar)]);
      auto values = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>::Map(
          reinterpret_cast<Scalar*>(heap_ ? heap_.get() : local_), matrix.rows(), matrix.cols());
      values.noalias() = matrix.derived().matrix().template cast<Scalar>();
      MatrixView::operator=(of(values));
    }
  }

  MatrixIn(const MatrixIn&) = delete;
  MatrixIn& operator=(const MatrixIn&) = delete;

 private:
  static constexpr std::size_t kLocal = 256;
  std::unique_ptr<unsigned char[]> heap_;
  alignas(double) unsigned char local_[kLocal * sizeof(double)];
};

/// The lengths of a batch's axes. Problems are numbered in row-major order, and {} is one problem.
using Shape = std::vector<Index>;

/// A view of an array of matrices, of doubles or floats. Batch axes broadcast as in NumPy.
struct GAUSSIB_API StackView {
  const void* data = nullptr;
  bool is_float = false;
  Index rows = 0;
  Index cols = 0;
  Index row_stride = 0;  ///< Every stride counts elements.
  Index col_stride = 0;
  Shape shape;    ///< The batch axes.
  Shape strides;  ///< From one matrix to the next, along each of them.

  /// Column-major matrices, one after another.
  template <class Scalar>
  static StackView packed(const Scalar* data, Index rows, Index cols, const Shape& shape) {
    static_assert(std::is_same_v<Scalar, double> || std::is_same_v<Scalar, float>);
    StackView view{data, std::is_same_v<Scalar, float>, rows, cols, 1, rows, shape, shape};
    Index step = rows * cols;
    for (std::size_t axis = shape.size(); axis-- > 0; step *= shape[axis])
      view.strides[axis] = step;
    return view;
  }

  /// One Eigen matrix that has storage of its own, and outlives the view.
  template <class Dense>
  static StackView of(const Eigen::DenseBase<Dense>& matrix) {
    return of(detail::MatrixView::of(matrix.derived()));
  }

  static StackView of(const detail::MatrixView& a) {
    return {a.data, a.is_float, a.rows, a.cols, a.row_stride, a.col_stride, {}, {}};
  }

  /// The same with each matrix transposed.
  StackView transposed() const {
    return {data, is_float, cols, rows, col_stride, row_stride, shape, strides};
  }

  /// The batch shape with 1 along each axis that only repeats.
  Shape distinct_shape() const;
};

}  // namespace gaussib
