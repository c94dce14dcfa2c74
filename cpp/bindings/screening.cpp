// gaussib._core.screening: glitches and fill values in arrays that are in memory.
#include "screening.hpp"

#include <optional>

#include "module.hpp"
#include "moments/screen.hpp"

namespace gaussib::python::for_screening {
namespace {

Samples samples_in(const py::array& array) {
  const StackView view = stack_view(array);
  return {view.data, view.is_float, view.rows, view.cols, view.row_stride, view.col_stride};
}

/// A (time, channels of both) view of the copy that was made, or None.
py::object copy_in(Matrix&& copy) {
  if (copy.size() == 0) return py::none();
  auto owned = std::make_unique<Matrix>(std::move(copy));
  const py::capsule owner(owned.get(), [](void* matrix) { delete static_cast<Matrix*>(matrix); });
  const Matrix* matrix = owned.release();
  return py::array_t<double>({matrix->cols(), matrix->rows()}, matrix->data(), owner);
}

py::tuple screen(const py::array& series, const std::optional<py::array>& target, Index first,
                 Index end, const Screening& screening, int threads) {
  const Trial trial{samples_in(series), target ? samples_in(*target) : Samples{}};
  if (first < 0 || first > end || end > trial.series.length ||
      (target && trial.target.length != trial.series.length)) {
    throw py::value_error("the rows to screen must lie in both series and target");
  }
  Screened found = without_gil([&] { return screen_rows(trial, first, end, screening, threads); });
  return py::make_tuple(copy_in(std::move(found.copy)), to_tuple(found.outliers));
}

/// The arguments of without_fill_values(), converted once: an encoder may get a window at a time.
struct Blanker {
  Screening screening;
  Vector low;
  Vector high;

  Blanker(std::vector<double> missing, const Doubles& lows, const Doubles& highs)
      : screening{std::move(missing)}, low(flat_view(lows)), high(flat_view(highs)) {}

  py::object blank(const py::array& series) const {
    const Samples samples = samples_in(series);
    if (low.size() != samples.channels || high.size() != samples.channels) {
      throw py::value_error("expected a range for each channel");
    }
    return copy_in(without_gil([&] { return without_fill_values(samples, screening, low, high); }));
  }
};

}  // namespace

const Part kScreening("screening", [](py::module_& module) {
  module.attr("page") = outlier_rule::kPageRows;
  module.attr("shortest_page") = outlier_rule::kShortestPage;
  module.attr("margin") = outlier_rule::kMargin;
  module.attr("earlier_pages") = outlier_rule::kEarlierPages;
  module.attr("most_named") = OutlierRows::kMostNamed;
  py::class_<Screening>(module, "Screening").def(py::init<std::vector<double>, bool, bool>());
  module.def("screen", screen);
  py::class_<Blanker>(module, "Blanker")
      .def(py::init<std::vector<double>, const Doubles&, const Doubles&>())
      .def("blank", &Blanker::blank);
});

}  // namespace gaussib::python::for_screening
