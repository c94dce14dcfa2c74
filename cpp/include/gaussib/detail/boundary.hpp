// How matrices cross between a program and the compiled library.
//
// The two may differ in Eigen's version, alignment and allocator, and in their floating-point
// flags. So no Eigen object crosses: compiled functions take and return only the plain types here.
// Inline code copies numbers and does no arithmetic on them, and it never throws.
#pragma once

#include <Eigen/Core>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "gaussib/detail/export.hpp"

namespace gaussib::detail {

/// Standard containers do cross. A program whose own are laid out otherwise, as under
/// -D_GLIBCXX_DEBUG, fails to link this.
GAUSSIB_API void needs_the_same_standard_library(const std::vector<std::string>* /*unused*/);
[[gnu::used]] static const auto kLinkCheck = &needs_the_same_standard_library;

/// Whether an Eigen expression is doubles or floats that lie in memory.
template <class Dense>
inline constexpr bool kIsViewable = (int{Dense::Flags} & Eigen::DirectAccessBit) != 0 &&
                                    (std::is_same_v<typename Dense::Scalar, double> ||
                                     std::is_same_v<typename Dense::Scalar, float>);

template <class Dense>
inline constexpr bool kHoldsFloats = std::is_same_v<typename Dense::Scalar, float>;

/// A view of doubles or floats in any layout. Strides count elements.
struct MatrixView {
  const void* data = nullptr;
  bool is_float = false;
  Eigen::Index rows = 0;
  Eigen::Index cols = 0;
  Eigen::Index row_stride = 0;
  Eigen::Index col_stride = 0;

  template <class Dense>
  static MatrixView of(const Dense& a) {
    static_assert(kIsViewable<Dense>, "a view needs doubles or floats with storage of their own");
    return {a.data(), kHoldsFloats<Dense>, a.rows(), a.cols(), a.rowStride(), a.colStride()};
  }

  Eigen::Index size() const { return rows * cols; }

  double operator()(Eigen::Index row, Eigen::Index col) const {
    return at(row * row_stride + col * col_stride);
  }

  /// Entry i of a single row or a single column.
  double operator[](Eigen::Index i) const { return at(i * (cols == 1 ? row_stride : col_stride)); }

  double at(Eigen::Index offset) const {
    return is_float ? static_cast<const float*>(data)[offset]
                    : static_cast<const double*>(data)[offset];
  }
};

/// Column-major doubles that the library keeps, as a result. map() is the caller's view of them.
struct Held {
  const double* data = nullptr;
  Eigen::Index rows = 0;
  Eigen::Index cols = 0;

  template <class Packed>
  static Held of(const Packed& a) {
    return {a.data(), a.rows(), a.cols()};
  }

  Eigen::Map<const Eigen::MatrixXd> map() const { return {data, rows, cols}; }
  Eigen::Map<const Eigen::VectorXd> vector() const { return {data, rows * cols}; }
};

/// A result that the caller owns. The library chooses its size, and the caller's Eigen allocates.
class MatrixOut {
 public:
  template <class Plain>
  MatrixOut(Eigen::PlainObjectBase<Plain>& matrix)
      : matrix_(&matrix.derived()), resize_([](void* owned, Eigen::Index rows, Eigen::Index cols) {
          static_cast<Plain*>(owned)->resize(rows, cols);
          return static_cast<Plain*>(owned)->data();
        }) {}

  /// Uninitialised room for the result.
  Eigen::Map<Eigen::MatrixXd> resize(Eigen::Index rows, Eigen::Index cols) const {
    return {resize_(matrix_, rows, cols), rows, cols};
  }

  template <class Dense>
  void assign(const Dense& value) const {
    resize(value.rows(), value.cols()) = value;
  }

 private:
  void* matrix_;
  double* (*resize_)(void*, Eigen::Index, Eigen::Index);
};

}  // namespace gaussib::detail
