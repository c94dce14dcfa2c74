// gaussib._core.learning
#include "arrays.hpp"
#include "entropy/sample_objective.hpp"
#include "entropy/triggered_average.hpp"
#include "module.hpp"

namespace gaussib::python {
namespace {

using Indices = py::array_t<Index, py::array::c_style | py::array::forcecast>;

/// The rows of a NumPy matrix as columns.
ConstMatrixMap columns_of(const Doubles& rows) {
  if (rows.ndim() != 2) throw py::type_error("expected a matrix");
  return {rows.data(), rows.shape(1), rows.shape(0)};
}

WindowMatrix make_windows(const Doubles& samples, std::vector<Index> offsets, Index taps,
                          const Indices& starts, const Indices& counts) {
  std::vector<WindowRun> runs;
  runs.reserve(starts.size());
  for (Index i = 0; i < starts.size(); ++i) runs.push_back({starts.at(i), counts.at(i)});
  return {flat_view(samples), std::move(offsets), taps, runs};
}

/// The output of the filters on every window of `past` samples, less `mean`, of each trial.
py::array filter_trials(const py::array& series, const Doubles& filters, const Doubles& mean,
                        Index past) {
  const StackView view = stack_view(series);
  const ConstMatrixMap columns = columns_of(filters);
  if (past < 1 || mean.size() != columns.rows()) refuse("mean must have a value for each weight");
  const Index windows = linalg::window_count(view.rows, view.cols, past, columns.rows());
  return computed(extended(view.shape, {windows, columns.cols()}), [&](double* out) {
    linalg::filter_trials(view, columns, flat_view(mean), out, 0);
  });
}

/// The number of windows, each cell's spikes in them, and the averages as (cells, weights).
py::tuple triggered_average(const std::vector<py::array>& stimuli,
                            const std::vector<py::array>& counts, Index past, Index lag) {
  std::vector<std::pair<StackView, StackView>> trials;
  trials.reserve(stimuli.size());
  for (std::size_t i = 0; i < stimuli.size(); ++i) {
    trials.emplace_back(stack_view(stimuli[i]), stack_view(counts.at(i)));
  }
  TriggeredAverage sums(trials.at(0).first.cols, trials[0].second.cols, past, lag);
  without_gil([&] {
    for (const auto& [stimulus, spikes] : trials) {
      sums.add(stimulus, spikes);
      check_interrupt();
    }
  });
  return py::make_tuple(sums.windows(), to_flat_array(sums.spikes()),
                        to_array(sums.averages().transpose()));
}

}  // namespace

const Part kLearning("learning", [](py::module_& module) {
  module.attr("most_filters") = kMostBlurredDimensions;
  py::register_exception<GridTooLarge>(module, "GridTooLarge", PyExc_ValueError);

  py::class_<WindowMatrix>(module, "WindowMatrix")
      .def(py::init(&make_windows), py::arg("samples").noconvert(), py::arg("offsets"),
           py::arg("taps"), py::arg("starts"), py::arg("counts"), py::keep_alive<1, 2>())
      .def("apply", [](const WindowMatrix& windows, const Doubles& filters, int threads) {
        const ConstMatrixMap columns = columns_of(filters);
        return computed({windows.count(), columns.cols()},
                        [&](double* out) { windows.apply(columns, out, threads); });
      });

  py::class_<SampleObjective>(module, "Objective")
      .def(py::init<const WindowMatrix&, const WindowMatrix&, Index, int>(), py::keep_alive<1, 2>(),
           py::keep_alive<1, 3>())
      .def("__call__", [](SampleObjective& objective, const Doubles& filters,
                          const Doubles& predictor, double price, double stiffness, double goal) {
        const ConstMatrixMap w = columns_of(filters);
        const ConstMatrixMap b = columns_of(predictor);
        const SampleLoss at =
            without_gil([&] { return objective(w, b, {price, stiffness, goal}); });
        return py::make_tuple(at.loss, at.rate, at.relevance,
                              to_array(at.filter_gradient.transpose()),
                              to_array(at.predictor_gradient.transpose()));
      });

  module.def("triggered_average", triggered_average);
  module.def("filter_trials", filter_trials);
  module.def("blurred_entropy", [](const Doubles& points, int threads) {
    const ConstMatrixMap given = columns_of(points);
    return without_gil([&] {
      Matrix copy = given;
      return blurred_entropy({copy.data(), copy.rows(), copy.cols()}, false, threads);
    });
  });
});

}  // namespace gaussib::python
