// gaussib._core.learning
#include "arrays.hpp"
#include "dense/whitener.hpp"
#include "entropy/sample_objective.hpp"
#include "entropy/triggered_average.hpp"
#include "module.hpp"
#include "moments/trial.hpp"
#include "results/batch.hpp"
#include "state_space/lagged_moments.hpp"

namespace gaussib::python::for_learning {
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
py::tuple average(const std::vector<py::array>& stimuli, const std::vector<py::array>& counts,
                  Index past, Index lag) {
  std::vector<StackView> x(stimuli.size());
  std::vector<StackView> y(counts.size());
  std::transform(stimuli.begin(), stimuli.end(), x.begin(), stack_view);
  std::transform(counts.begin(), counts.end(), y.begin(), stack_view);
  const TriggeredAverage sums = without_gil([&] { return triggered_average(x, y, past, lag); });
  return py::make_tuple(sums.windows, to_flat_array(sums.spikes),
                        to_array(sums.averages.transpose()));
}

/// The samples of a window before its present, and after it.
std::pair<Index, Index> reach(Index past, Index future, Index lag) {
  const Windows windows{past, future, lag};
  validate(windows);
  const Index before = windows.first_x() + past - 1;
  return {before, windows.span() - 1 - before};
}

/// (trial, first sample, count) of each run of windows that touch no NaN in x or y, where the
/// trials lie end to end or apart.
std::vector<std::array<Index, 3>> gapless_runs(const Doubles& x, const Doubles& y,
                                               const Indices& starts, const Indices& lengths,
                                               Index past, Index future, Index lag) {
  std::vector<std::array<Index, 3>> runs;
  for (Index i = 0; i < starts.size(); ++i) {
    const Index start = starts.at(i);
    if (start + lengths.at(i) > std::min(x.size(), y.size())) refuse("a trial leaves its samples");
    const Trial trial{Samples::of(flat_view(x).segment(start, lengths.at(i))),
                      Samples::of(flat_view(y).segment(start, lengths.at(i)))};
    for_each_run(trial, {past, future, lag}, true,
                 [&](const auto& run) { runs.push_back({i, start + run.first, run.count}); });
  }
  return runs;
}

/// U with U cov Uᵀ = I, and a row for each independent variable.
py::array whitener(const Doubles& cov) {
  const ConstMatrixMap given = columns_of(cov);
  const Matrix filters = without_gil([&] {
    const Whitener<> white(strided(given), "the covariance", Tolerance(given.rows(), kEpsilon));
    Matrix columns = Matrix::Identity(given.rows(), white.rank());
    if (columns.size() > 0) white.to_filters(columns);
    return columns;
  });
  return to_array(filters.transpose());
}

/// The rows, each with the sign that the library gives a filter on variables of these variances.
py::array oriented(const Doubles& rows, const Doubles& variances) {
  Matrix columns = columns_of(rows);
  if (variances.size() != columns.rows()) refuse("expected a variance for each weight");
  if (columns.size() > 0) orient_filters(columns, flat_view(variances));
  return to_array(columns.transpose());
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
                          const Doubles& predictor, double weight, double stiffness, double goal) {
        const ConstMatrixMap w = columns_of(filters);
        const ConstMatrixMap b = columns_of(predictor);
        const SampleLoss at =
            without_gil([&] { return objective(w, b, {weight, stiffness, goal}); });
        return py::make_tuple(at.loss, at.rate, at.relevance,
                              to_array(at.filter_gradient.transpose()),
                              to_array(at.predictor_gradient.transpose()));
      });

  module.def("triggered_average", average);
  module.def("reach", reach);
  module.def("gapless_runs", gapless_runs);
  module.def("whitener", whitener);
  module.def("oriented", oriented);
  module.def("gain_for_rate", [](const Batch& batch, const Doubles& rows, double rate) {
    const ConstMatrixMap columns = columns_of(rows);
    return without_gil([&] { return batch[0].gain_for_rate(columns.transpose(), Rate(rate)); });
  });
  module.def("efficiency", [](const Batch& batch, double rate, double relevance) {
    return without_gil([&] { return efficiency_of(batch.spectrum(0), rate, relevance); });
  });
  module.def("filter_trials", filter_trials);
  module.def("blurred_entropy", [](const Doubles& points, int threads) {
    const ConstMatrixMap given = columns_of(points);
    return without_gil([&] {
      Matrix copy = given;
      return blurred_entropy({copy.data(), copy.rows(), copy.cols()}, false, threads);
    });
  });
});

}  // namespace gaussib::python::for_learning
