// gaussib._core.recursive
#include "gaussib/filters.hpp"
#include "module.hpp"
#include "processes.hpp"

namespace gaussib::python::for_recursive {
namespace {

using Filter = RecursiveFilter;
using Problem = RecursiveProblem;

Filter make_filter(const Doubles& gain, const Doubles& feedback, const Doubles& mean) {
  const Matrix c = to_matrix(gain);
  const Matrix d = to_matrix(feedback);
  const Vector level = flat_view(mean);
  return without_gil([&] { return Filter(c, d, level); });
}

/// With `standard_normal`, the output starts as its noise.
py::array run(const Filter& filter, const py::array& series, const py::object& standard_normal,
              int threads) {
  const StackView trials = stack_view(series);
  py::array_t<double> result = new_array(extended(trials.shape, {trials.rows, filter.states()}));
  const bool noisy = !standard_normal.is_none();
  if (noisy) standard_normal(py::arg("out") = result);
  double* out = result.mutable_data();
  without_gil([&] { filter.run_trials(trials, out, noisy, threads); });
  return result;
}

/// (length, channels, states), which is how the core lays it out.
py::array impulse_response(const Filter& filter, Index length) {
  auto response =
      std::make_unique<Matrix>(without_gil([&] { return filter.impulse_response(length); }));
  const py::capsule owner(response.get(), [](void* owned) { delete static_cast<Matrix*>(owned); });
  const Shape shape{length, filter.channels(), filter.states()};
  return py::array_t<double>(shape, response.release()->data(), owner);
}

Problem make_problem(const StateSpace& process, Index outputs, Index past, Index future, Index lag,
                     int kind, Index channel, const Doubles& weights) {
  const Horizon horizon = horizon_of(past, future, lag, kind, channel, weights);
  return without_gil([&] { return Problem(process, horizon, outputs); });
}

py::tuple score(const Problem& problem, const Filter& filter) {
  const Score place = without_gil([&] { return problem.score(filter); });
  return py::make_tuple(place.rate, place.relevance, place.efficiency);
}

template <Matrix (Problem::*Quantity)(const Filter&) const>
py::array stacked(const Problem& problem, const Filter& filter) {
  return to_array(without_gil([&] { return (problem.*Quantity)(filter); }));
}

/// The filter, its β, and whether the search converged.
py::tuple learn(const Problem& problem, int axis, double value, Index states, Index restarts,
                std::uint64_t seed, Index max_iterations, int threads, const Filter* start) {
  const LearnedRecursiveFilter found = without_gil([&] {
    return learn_recursive(problem, {static_cast<Axis>(axis), value},
                           {states, restarts, seed, max_iterations, threads, start});
  });
  return py::make_tuple(found.filter, found.beta, found.converged);
}

/// [A₁ ... Aₚ] and the noise's covariance, from which Python makes a process that it can save.
py::tuple coefficients_of(const StateSpace& model) {
  const Index d = model.channels();
  return py::make_tuple(to_array(model.transition().topRows(d)),
                        to_array(model.process_cov().topLeftCorner(d, d)));
}

py::tuple fit_recording(const Doubles& cov_x, const Doubles& cov_y, const Doubles& cov_xy,
                        Index windows, Index order) {
  const Matrix x = to_matrix(cov_x);
  const Matrix y = to_matrix(cov_y);
  const Matrix xy = to_matrix(cov_xy);
  return coefficients_of(without_gil([&] { return fit_autoregression(x, y, xy, windows, order); }));
}

py::tuple fit_stationary(const Stationary& process, Index order) {
  return coefficients_of(without_gil([&] { return fit_autoregression(process, order); }));
}

const Part kRecursive("recursive", [](py::module_& module) {
  py::class_<Filter>(module, "Filter")
      .def(py::init(&make_filter))
      .def("gain", [](const Filter& filter) { return read_only(to_array(filter.gain())); })
      .def("feedback", [](const Filter& filter) { return read_only(to_array(filter.feedback())); })
      .def("mean", [](const Filter& filter) { return read_only(to_flat_array(filter.mean())); })
      .def("run", run)
      .def("impulse_response", impulse_response)
      .def("to_text", &Filter::to_text);

  py::class_<Problem>(module, "Problem")
      .def(py::init(&make_problem))
      .def("learn", learn)
      .def("score", score)
      .def("stacked_map", stacked<&Problem::stacked_map>)
      .def("stacked_noise_cov", stacked<&Problem::stacked_noise_cov>)
      .def("at_rate", [](const Problem& problem, const Filter& filter, double rate) {
        return without_gil([&] { return problem.at_rate(filter, Rate(rate)); });
      });

  module.def("fit_recording", fit_recording);
  module.def("fit_stationary", fit_stationary);
});

}  // namespace
}  // namespace gaussib::python::for_recursive
