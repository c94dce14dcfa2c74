// What the bindings of both kinds of process share.
#pragma once

#include "arrays.hpp"
#include "state_space/sampling.hpp"

namespace gaussib::python {

/// A copy of a row-major matrix.
inline Matrix to_matrix(const Doubles& array) {
  if (array.ndim() != 2) throw py::type_error("expected a matrix");
  return ConstMatrixMap(array.data(), array.shape(1), array.shape(0)).transpose();
}

/// Square blocks side by side, written as a row-major array (blocks, d, d).
inline void write_blocks(const Matrix& blocks, double* out) {
  MatrixMap(out, blocks.rows(), blocks.cols()) = blocks;
  for (Index first = 0; blocks.rows() > 1 && first < blocks.cols(); first += blocks.rows()) {
    MatrixMap(out + first * blocks.rows(), blocks.rows(), blocks.rows()).transposeInPlace();
  }
}

/// Draws from a NumPy generator's standard_normal, which must outlive the result.
inline Normals normals_of(const py::function& standard_normal) {
  return [&standard_normal](Index rows, Index cols) {
    Matrix out(rows, cols);
    if (out.size() == 0) return out;
    Released::with_gil([&] {
      standard_normal(py::arg("out") = py::array_t<double>(out.size(), out.data(), py::none()));
    });
    return out;
  };
}

inline Horizon horizon_of(Index past, Index future, Index lag, int kind, Index channel,
                          const Doubles& weights) {
  return {past, future, lag, {static_cast<Predicted::Kind>(kind), channel, to_matrix(weights)}};
}

/// process.bottlenecks, with the horizon and the target spelled out.
template <class Process>
Batch bottlenecks(const Process& process, Index past, Index future, Index lag, int kind,
                  Index channel, const Doubles& weights, Index modes, int threads) {
  const Horizon horizon = horizon_of(past, future, lag, kind, channel, weights);
  return without_gil(
      [&] { return process.bottlenecks(horizon, {{Errors::raise, threads}, modes}); });
}

}  // namespace gaussib::python
