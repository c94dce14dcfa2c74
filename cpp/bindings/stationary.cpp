// gaussib._core.stationary
#include "stationary/stationary.hpp"

#include <pybind11/complex.h>

#include "module.hpp"
#include "processes.hpp"
#include "stationary/spectra.hpp"

namespace gaussib::python::for_stationary {
namespace {

using Complexes = py::array_t<linalg::Complex, py::array::c_style | py::array::forcecast>;

/// A row-major array (blocks, d, d), whose matrices are transposed, as blocks side by side.
template <class Scalar, int Flags>
Eigen::Matrix<Scalar, -1, -1> side_by_side(const py::array_t<Scalar, Flags>& array) {
  if (array.ndim() != 3) throw py::type_error("expected an array of matrices");
  return Eigen::Matrix<Scalar, -1, -1>::Map(array.data(), array.shape(2),
                                            array.shape(0) * array.shape(1));
}

py::array blocks_array(const Matrix& blocks) {
  const Index d = blocks.rows();
  return computed({blocks.cols() / d, d, d}, [&](double* out) { write_blocks(blocks, out); });
}

double precision_of(bool is_float) { return is_float ? kFloatEpsilon : kEpsilon; }

Stationary from_autocov(const Doubles& transposed, const Doubles& observation,
                        const Doubles& sensor_cov, bool is_float) {
  const Matrix autocov = side_by_side(transposed);
  const Matrix weights = to_matrix(observation);
  const Matrix noise = to_matrix(sensor_cov);
  return without_gil([&] { return Stationary(autocov, weights, noise, precision_of(is_float)); });
}

py::array autocov_of_spectrum(const Complexes& transposed, bool is_float) {
  const Eigen::MatrixXcd spectrum = side_by_side(transposed);
  return blocks_array(
      without_gil([&] { return detail::autocov_of_spectrum(spectrum, precision_of(is_float)); }));
}

py::array sample(const Stationary& process, Index length, const py::function& standard_normal) {
  const Normals normals = normals_of(standard_normal);
  return computed({length, process.channels()}, [&](double* out) {
    MatrixMap(out, process.channels(), length) = process.model().draw(length, normals);
  });
}

py::array transfer_scores(const Batch& designed_for, const Batch& used_on, double rate) {
  return computed({designed_for.size(), used_on.size(), 3}, [&](double* out) {
    transfer(designed_for, used_on, rate, reinterpret_cast<Score*>(out));
  });
}

}  // namespace

const Part kStationary("stationary", [](py::module_& module) {
  py::class_<Stationary>(module, "Stationary")
      .def("lags", &Stationary::lags)
      .def("observation", [](const Stationary& process) { return to_array(process.observation()); })
      .def("sensor_cov", [](const Stationary& process) { return to_array(process.sensor_cov()); })
      .def("autocov",
           [](const Stationary& process, Index lags) {
             return blocks_array(without_gil([&] { return process.autocov(lags); }));
           })
      .def("yule_walker",
           [](const Stationary& process, Index order) {
             const auto fitted = without_gil([&] { return process.model().yule_walker(order); });
             return py::make_tuple(blocks_array(fitted.first), to_array(fitted.second));
           })
      .def("sample", sample)
      .def("validate",
           [](const Stationary& process, Index past, Index future, Index lag, int kind,
              Index channel, const Doubles& weights) {
             process.model().validate(horizon_of(past, future, lag, kind, channel, weights));
           })
      .def("bottlenecks", bottlenecks<Stationary>);
  module.def("from_autocov", from_autocov);
  module.def("autocov_of_spectrum", autocov_of_spectrum);
  module.def("fractional_noise", [](double hurst, double variance, double sensor_var) {
    return without_gil([&] { return Stationary::fractional_noise(hurst, variance, sensor_var); });
  });
  module.def("transfer", transfer_scores);
});

}  // namespace gaussib::python::for_stationary
