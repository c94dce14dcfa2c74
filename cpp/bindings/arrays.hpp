// What every binding needs: views of NumPy arrays, and a way to compute without the GIL.
// A row-major NumPy matrix is the column-major transpose that the core works on.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <initializer_list>
#include <utility>

#include "gil.hpp"
#include "runtime/stack.hpp"

namespace gaussib::python {

namespace py = pybind11;

/// Converts whatever it is given to contiguous doubles.
using Doubles = py::array_t<double, py::array::c_style | py::array::forcecast>;

inline Shape extended(Shape shape, std::initializer_list<Index> more) {
  shape.insert(shape.end(), more);
  return shape;
}

inline Shape shape_of(const py::array& array) {
  return {array.shape(), array.shape() + array.ndim()};
}

/// An uninitialised array, refused if it cannot fit in memory.
template <class T = double>
py::array_t<T> new_array(const Shape& shape) {
  require_memory(volume(shape), "the result", "ask for it in parts");
  if (volume(shape) * sizeof(T) < 2 * kHugePage) return py::array_t<T>(shape);
  auto buffer = std::make_unique<Buffer<T>>(count_of(shape));  // NumPy's would start mid-page.
  const py::capsule owner(buffer.get(), [](void* owned) { delete static_cast<Buffer<T>*>(owned); });
  return py::array_t<T>(shape, buffer.release()->data(), owner);
}

/// A new array that write(double*) fills without the GIL.
template <class Write>
py::array_t<double> computed(const Shape& shape, const Write& write) {
  py::array_t<double> result = new_array(shape);
  double* out = result.mutable_data();
  without_gil([&] { write(out); });
  return result;
}

inline py::array read_only(py::array array) {
  py::detail::array_proxy(array.ptr())->flags &= ~py::detail::npy_api::NPY_ARRAY_WRITEABLE_;
  return array;
}

/// A read-only array over memory that `owner` keeps alive.
inline py::array borrowed(const double* data, const Shape& shape, py::handle owner) {
  return read_only(py::array_t<double>(shape, data, owner));
}

/// A row-major copy of any Eigen matrix.
template <class Dense>
py::array_t<double> to_array(const Eigen::MatrixBase<Dense>& matrix) {
  py::array_t<double> result = new_array({matrix.rows(), matrix.cols()});
  MatrixMap(result.mutable_data(), matrix.cols(), matrix.rows()) = matrix.transpose();
  return result;
}

inline py::array_t<double> to_flat_array(const ConstVectorView& vector) {
  return py::array_t<double>(vector.size(), vector.data());
}

inline ConstVectorMap flat_view(const Doubles& array) { return {array.data(), array.size()}; }

/// Views an aligned float64 or float32 array (..., rows, cols) in place.
inline StackView stack_view(const py::array& array) {
  const bool is_float = !py::isinstance<py::array_t<double>>(array);
  const bool aligned = (array.flags() & py::detail::npy_api::NPY_ARRAY_ALIGNED_) != 0;
  if ((is_float && !py::isinstance<py::array_t<float>>(array)) || !aligned || array.ndim() < 2) {
    throw py::type_error("expected an aligned float64 or float32 array of matrices");
  }
  const Index item = is_float ? 4 : 8;
  const Index axes = array.ndim() - 2;
  StackView view{array.data(),
                 is_float,
                 array.shape(axes),
                 array.shape(axes + 1),
                 array.strides(axes) / item,
                 array.strides(axes + 1) / item,
                 {array.shape(), array.shape() + axes},
                 {array.strides(), array.strides() + axes}};
  for (Index& stride : view.strides) stride /= item;
  return view;
}

}  // namespace gaussib::python
