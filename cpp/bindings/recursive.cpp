// gaussib._core.recursive
#include <pybind11/complex.h>

#include "module.hpp"
#include "processes.hpp"
#include "recursive/frequency_response.hpp"
#include "recursive/recursive_screen.hpp"

namespace gaussib::python {
namespace {

using Filter = RecursiveFilter;
using Problem = RecursiveProblem;
using recursive::Search;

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

py::array frequency_response(const Filter& filter, const Doubles& frequencies) {
  const ConstVectorMap cycles = flat_view(frequencies);
  py::array_t<std::complex<double>> result = new_array<std::complex<double>>(
      extended(shape_of(frequencies), {filter.states(), filter.channels()}));
  std::complex<double>* out = result.mutable_data();
  without_gil([&] { gaussib::frequency_response(filter, cycles, out); });
  return result;
}

Problem make_problem(const StateSpace& process, const Batch& bound, Index outputs, Index past,
                     Index future, Index lag, int kind, Index channel, const Doubles& weights) {
  const Horizon horizon{
      past, future, lag, {static_cast<Predicted::Kind>(kind), channel, to_matrix(weights)}};
  return without_gil([&] { return Problem(process, horizon, outputs, bound[0]); });
}

py::tuple score(const Problem& problem, const Filter& filter) {
  const Score place = without_gil([&] { return problem.score(filter); });
  return py::make_tuple(place.rate, place.relevance, place.efficiency);
}

template <Matrix (Problem::*Quantity)(const Filter&) const>
py::array stacked(const Problem& problem, const Filter& filter) {
  return to_array(without_gil([&] { return (problem.*Quantity)(filter); }));
}

py::tuple evaluate(const Search& search, const Doubles& point) {
  const ConstVectorMap entries = flat_view(point);
  double value = 0;
  const py::array gradient = computed({search.size()}, [&](double* out) {
    value = search.evaluate(entries, VectorMap(out, search.size()));
  });
  return py::make_tuple(value, gradient);
}

/// The points that the rows of `starts` descend to, and their objectives.
py::tuple screen(const Search& search, const Doubles& starts, double least_gain, Index most_steps,
                 int threads) {
  Matrix points = to_matrix(starts).transpose();
  const Vector objectives = without_gil(
      [&] { return recursive::screen(search, points, least_gain, most_steps, threads); });
  return py::make_tuple(to_array(points.transpose()), to_flat_array(objectives));
}

const Part kRecursive("recursive", [](py::module_& module) {
  py::class_<Filter>(module, "Filter")
      .def(py::init(&make_filter))
      .def("gain", [](const Filter& filter) { return read_only(to_array(filter.gain())); })
      .def("feedback", [](const Filter& filter) { return read_only(to_array(filter.feedback())); })
      .def("mean", [](const Filter& filter) { return read_only(to_flat_array(filter.mean())); })
      .def("run", run)
      .def("impulse_response", impulse_response)
      .def("frequency_response", frequency_response)
      .def("to_text", &Filter::to_text);

  py::class_<Problem>(module, "Problem")
      .def(py::init(&make_problem))
      .def("require_size", &Problem::require_size)
      .def("score", score)
      .def("stacked_map", stacked<&Problem::stacked_map>)
      .def("stacked_noise_cov", stacked<&Problem::stacked_noise_cov>)
      .def("at_rate", [](const Problem& problem, const Filter& filter, double rate) {
        return without_gil([&] { return problem.at_rate(filter, Rate(rate)); });
      });

  module.attr("WALL") = Search::kWall;
  py::class_<Search>(module, "Search")
      .def(py::init([](const Problem& problem, Index states, int axis, double value, double unit) {
             return Search(problem, states, {static_cast<Axis>(axis), value}, unit);
           }),
           py::keep_alive<1, 2>())
      .def("evaluate", evaluate)
      .def("screen", screen)
      .def("point_of",
           [](const Search& search, const Filter& filter, double rate) {
             return to_flat_array(without_gil([&] { return search.point_of(filter, rate); }));
           })
      .def("filter",
           [](const Search& search, const Doubles& point) {
             return without_gil([&] { return search.filter(flat_view(point)); });
           })
      .def("beta", [](const Search& search, const Doubles& point) {
        return without_gil([&] { return search.beta(flat_view(point)); });
      });
});

}  // namespace
}  // namespace gaussib::python
