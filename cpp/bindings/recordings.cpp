// gaussib._core.recordings. Its caller keeps two threads from using one Moments at once.
#include "gaussib/recordings.hpp"

#include <optional>

#include "arrays.hpp"
#include "module.hpp"

namespace gaussib::python {
namespace {

using Arrays = std::vector<py::array>;

/// Each array is (time, channels) or (trials, time, channels).
std::vector<Samples> samples_of(const Arrays& arrays) {
  std::vector<Samples> all;
  for (const py::array& array : arrays) {
    const StackView view = stack_view(array);
    const Offsets offsets(view.shape, view.shape, view.strides);
    for (Index i = 0; i < count_of(view.shape); ++i) {
      const char* data = static_cast<const char*>(view.data) + offsets(i) * array.itemsize();
      all.push_back({data, view.is_float, view.rows, view.cols, view.row_stride, view.col_stride});
    }
  }
  return all;
}

/// `targets` and `weights` may be empty.
std::vector<Trial> trials_of(const Arrays& series, const Arrays& targets,
                             const std::vector<double>& weights) {
  const std::vector<Samples> x = samples_of(series);
  const std::vector<Samples> y = samples_of(targets);
  std::vector<Trial> trials;
  trials.reserve(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) {
    trials.push_back({x[i], y.empty() ? Samples{} : y.at(i), weights.empty() ? 1 : weights.at(i)});
  }
  return trials;
}

/// Returns the peak of the new samples, as Summary::take_peak().
double add(Moments& moments, const Arrays& series, const Arrays& targets,
           const std::vector<double>& weights, bool continues, std::optional<double> redundancy,
           bool must_finish, int threads) {
  const std::vector<Trial> trials = trials_of(series, targets, weights);
  return without_gil([&] {
    const Uninterrupted waiting(must_finish);
    if (continues) {
      moments.extend_trial(trials.at(0), threads);
    } else if (redundancy) {
      moments.add_simultaneous(trials, *redundancy, threads);
    } else {
      moments.add_trials(trials, threads);
    }
    return moments.take_peak();
  });
}

py::tuple covariances(const Moments& moments) {
  const WindowCovariances cov = without_gil([&] { return moments.covariances(); });
  return py::make_tuple(to_array(cov.x), to_array(cov.y), to_array(cov.xy()),
                        to_flat_array(cov.mean_x), to_flat_array(cov.mean_y));
}

py::tuple bottleneck(const Moments& moments, bool correct, Index modes, double shrinkage,
                     Index past, Index future, int threads) {
  const FitOptions options{correct, modes, shrinkage, past, future, threads};
  const Fit fit = without_gil([&] { return moments.bottleneck(options); });
  const std::vector<Index>& kept = fit.evidence().kept;
  return py::make_tuple(
      fit.batch(), fit.windows(), moments.dropped_windows(),
      read_only(to_flat_array(fit.sample_correlations())),
      read_only(to_flat_array(fit.heldout_correlations())),
      read_only(to_flat_array(fit.heldout_errors())), fit.heldout_information(),
      read_only(py::array_t<Index>(static_cast<Index>(kept.size()), kept.data())));
}

py::array resample(const Moments& moments, const Doubles& times, Index modes, int threads) {
  const ConstMatrixMap columns(times.data(), times.shape(1), times.shape(0));
  return computed({columns.cols(), modes}, [&](double* out) {
    MatrixMap(out, modes, columns.cols()) =
        resampled_eigenvalues(moments.summary(), columns, modes, threads);
  });
}

}  // namespace

const Part kRecordings("recordings", [](py::module_& module) {
  module.def("windows_to_correct", windows_to_correct);
  py::class_<Moments>(module, "Moments")
      .def(py::init([](Index channels, Index target_channels, Index past, Index future, Index lag,
                       Index blocks) {
        return std::make_unique<Moments>(channels, Windows{past, future, lag}, target_channels,
                                         blocks);
      }))
      .def("add", add)
      .def("copy",
           [](const Moments& moments) {
             return without_gil([&] { return std::make_unique<Moments>(moments); });
           })
      .def("merge",
           [](Moments& moments, const Moments& other) { without_gil([&] { moments += other; }); })
      .def("windows", &Moments::windows)
      .def("dropped_windows", &Moments::dropped_windows)
      .def("filled_blocks",
           [](const Moments& moments) { return moments.summary().filled().size(); })
      .def("covariances", covariances)
      .def("bottleneck", bottleneck)
      .def("resample", resample)
      .def("pack",
           [](Moments& moments) {
             const std::vector<double> numbers = without_gil([&] { return pack(moments); });
             return py::array_t<double>(static_cast<Index>(numbers.size()), numbers.data());
           })
      .def("unpack", [](Moments& moments, const Doubles& numbers) {
        const ConstVectorMap view = flat_view(numbers);
        without_gil([&] { unpack(view, moments); });
      });
});

}  // namespace gaussib::python
