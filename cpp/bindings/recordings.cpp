// gaussib._core.recordings. Its caller keeps two threads from using one object at once.
#include <optional>

#include "arrays.hpp"
#include "estimate/estimate.hpp"
#include "estimate/problem.hpp"
#include "module.hpp"
#include "moments/screened_sums.hpp"
#include "screening.hpp"

namespace gaussib::python::for_recordings {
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

/// All but `series` may be empty.
std::vector<Trial> trials_of(const Arrays& series, const Arrays& targets,
                             const std::vector<double>& weights, const std::vector<Index>& groups) {
  const std::vector<Samples> x = samples_of(series);
  const std::vector<Samples> y = samples_of(targets);
  std::vector<Trial> trials;
  trials.reserve(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) {
    trials.push_back({x[i], y.empty() ? Samples{} : y.at(i), weights.empty() ? 1 : weights.at(i),
                      groups.empty() ? kOwnGroup : groups.at(i)});
  }
  return trials;
}

void add(ScreenedSums& sums, const Arrays& series, const Arrays& targets,
         const std::vector<double>& weights, const std::vector<Index>& groups, bool continues,
         bool simultaneous, bool ends_trial, bool is_screened, bool must_finish, int threads) {
  std::vector<Trial> trials = trials_of(series, targets, weights, groups);
  const Intake intake{ends_trial, is_screened, true, threads};
  without_gil([&] {
    const Uninterrupted waiting(must_finish);
    if (continues) {
      sums.extend_trial(trials.at(0), intake);
    } else if (simultaneous) {
      sums.add_simultaneous(std::move(trials), intake);
    } else {
      sums.add_trials(std::move(trials), intake);
    }
  });
}

py::tuple covariances(const ScreenedSums& sums) {
  const WindowCovariances cov = without_gil(
      [&] { return sums.read([](const RunningSums& all) { return all.covariances(); }); });
  return py::make_tuple(to_array(cov.x), to_array(cov.y), to_array(cov.xy()),
                        to_flat_array(cov.mean_x), to_flat_array(cov.mean_y));
}

py::tuple bottleneck(const ScreenedSums& sums, bool correct, Index modes, double shrinkage,
                     Index past, Index future, int threads, double noise_floor, double centring,
                     std::vector<std::string> names, std::vector<std::string> target_names) {
  const FitOptions options{correct,          modes,
                           shrinkage,        past,
                           future,           threads,
                           noise_floor,      centring,
                           std::move(names), std::move(target_names)};
  Evidence evidence;
  Batch batch = without_gil([&] {
    return sums.read(
        [&](const RunningSums& all) { return estimate(all.summary(), options, evidence); });
  });
  return py::make_tuple(std::move(batch), std::move(evidence));
}

template <class T>
py::array listed(const std::vector<T>& values) {
  return read_only(py::array_t<T>(static_cast<Index>(values.size()), values.data()));
}

/// In the order of the fields of Python's Evidence.
py::tuple reported(const Evidence& evidence) {
  constexpr std::array<const char*, 5> kHeldOut = {"", "time", "rows", "trials", "groups"};
  return py::make_tuple(
      evidence.windows, listed(evidence.sample_correlations), listed(evidence.heldout_correlations),
      listed(evidence.heldout_errors), evidence.heldout_information, listed(evidence.kept),
      kHeldOut.at(static_cast<std::size_t>(evidence.held_out)), listed(evidence.p_values),
      evidence.pooled_p_value, evidence.keeps_pooled, listed(evidence.between_trials));
}

py::dict to_arrays(ScreenedSums& sums) {
  Archive archive;
  without_gil([&] { sums.transfer(archive); });
  py::dict arrays;
  for (const auto& [name, values] : archive.arrays()) arrays[name.c_str()] = listed(values);
  return arrays;
}

void from_arrays(ScreenedSums& sums, const std::map<std::string, Doubles>& given) {
  Archive::Arrays arrays;
  for (const auto& [name, values] : given) {
    arrays[name].assign(values.data(), values.data() + values.size());
  }
  without_gil([&] {
    Archive archive(std::move(arrays));
    sums.transfer(archive);
    archive.require_spent();
  });
}

}  // namespace

const Part kRecordings("recordings", [](py::module_& module) {
  module.def("windows_to_correct", estimator::windows_to_correct);
  py::class_<Evidence>(module, "Evidence")
      .def("reported", reported)
      .def("channel_moments",
           [](const Evidence& evidence) {
             return py::make_tuple(listed(evidence.channel_means),
                                   listed(evidence.channel_variances));
           })
      .def("interval",
           [](const Evidence& evidence, double information, double level) {
             const Interval found = information_interval(evidence, information, level);
             return std::pair(found.low, found.high);
           })
      .def("deviations", [](const Evidence& evidence) {
        const auto modes = static_cast<Index>(evidence.sample_correlations.size());
        return py::make_tuple(
            to_array(ConstMatrixMap(evidence.deviations.data(), evidence.parts, modes)),
            evidence.effective_parts);
      });
  py::class_<ScreenedSums>(module, "ScreenedSums")
      .def(py::init([](Index channels, Index target_channels, Index past, Index future, Index lag,
                       Index blocks, std::optional<Index> strips, const Screening& screening) {
        return std::make_unique<ScreenedSums>(
            Stacking(channels, {past, future, lag}, target_channels, strips), blocks, screening);
      }))
      .def("add", add)
      .def("copy",
           [](const ScreenedSums& sums) {
             return without_gil([&] { return std::make_unique<ScreenedSums>(sums); });
           })
      .def("append", [](ScreenedSums& sums, const ScreenedSums& other,
                        bool continues) { without_gil([&] { sums.append(other, continues); }); })
      .def("counts",
           [](const ScreenedSums& sums) {
             const WindowCounts counts = sums.counts();
             return std::pair(counts.used, counts.dropped);
           })
      .def("outliers", [](const ScreenedSums& sums) { return to_tuple(sums.outliers()); })
      .def("additions", &ScreenedSums::additions)
      .def("strips",
           [](const ScreenedSums& sums) { return sums.stacking().end() - sums.stacking().begin(); })
      .def("covariances", covariances)
      .def("bottleneck", bottleneck)
      .def("write", to_arrays)
      .def("read", from_arrays);
});

}  // namespace gaussib::python::for_recordings
