// A result as plain arrays, and back, for pickles and files.
#include "arrays.hpp"
#include "dense/soundness.hpp"
#include "module.hpp"
#include "results/batch.hpp"

namespace gaussib::python::for_stored {
namespace {

using Integers = py::array_t<int, py::array::c_style | py::array::forcecast>;

/// The covariances with repeats held once, if the batch keeps them so.
py::object compact_covariances(const py::handle& self) {
  const auto& batch = self.cast<const Batch&>();
  const auto* stored = dynamic_cast<const StoredSource*>(&batch.source());
  if (stored == nullptr || !batch.is_whole()) return py::none();
  const auto as_array = [&](const Stack& stack) {
    const StackView view = stack.view();
    return borrowed(static_cast<const double*>(view.data),
                    extended(view.shape, {view.cols, view.rows}), self);
  };
  return py::make_tuple(as_array(stored->x), as_array(stored->y), as_array(stored->yx));
}

/// Each item's (ρ, λ) of the next mode and its I(X;Y), or nothing if no mode was left out.
py::array tails(const Batch& batch) {
  if (!batch.is_truncated()) return new_array({0});
  return computed(extended(batch.shape(), {3}), [&](double* out) {
    write_items(batch, 3, 1, out, [&](Index i, View tail) {
      const Mode next = batch.spectrum(i).next;
      tail << next.correlation, next.eigenvalue, batch.source().information(batch.problem(i));
    });
  });
}

void require_shape(const py::array& array, const Shape& shape, const char* name) {
  if (shape_of(array) != shape) {
    refuse(name, " must have shape ", to_text(shape), "; found ", to_text(shape_of(array)));
  }
}

Batch restore(const py::array& cov_x, const py::array& cov_y, const py::array& cov_xy,
              const Doubles& correlations, const Doubles& eigenvalues, const Doubles& vectors,
              const Integers& ranks, const Doubles& tails, bool tolerant, double precision) {
  const StackView x = stack_view(cov_x).transposed();
  const StackView y = stack_view(cov_y).transposed();
  const StackView yx = stack_view(cov_xy).transposed();
  require_matching_sizes(x.cols, x.rows, y.cols, y.rows, yx.cols, yx.rows);
  if (correlations.ndim() == 0) refuse("correlations must have an axis of modes");
  Shape shape = shape_of(correlations);
  const Index modes = shape.back();
  shape.pop_back();
  require_shape(eigenvalues, extended(shape, {modes}), "eigenvalues");
  require_shape(vectors, extended(shape, {modes, x.rows}), "vectors");
  require_shape(ranks, extended(shape, {2}), "ranks");
  const bool truncated = tails.size() > 0;
  if (truncated) require_shape(tails, extended(shape, {3}), "tails");

  auto source = std::make_shared<StoredSource>(x, y, yx, shape, modes, truncated, precision);
  const Index n = x.rows;
  const auto restore_items = [&](Index begin, Index end) {
    const ModeArrays out = source->modes_of(begin);
    const Index count = (end - begin) * modes;
    std::copy_n(correlations.data() + begin * modes, count, out.correlations);
    std::copy_n(eigenvalues.data() + begin * modes, count, out.eigenvalues);
    std::copy_n(vectors.data() + begin * modes * n, count * n, out.vectors);
    for (Index i = begin; i < end; ++i) {
      const double* tail = tails.data() + (truncated ? 3 * i : 0);
      source->all_ranks[i] = {ranks.data()[2 * i], ranks.data()[2 * i + 1]};
      source->routes[i] = Route::loaded;
      if (truncated) source->tails[i] = {{tail[0], tail[1]}, tail[2]};
      require_sound(*source, i, tolerant);
    }
  };
  without_gil([&] {
    source->x.fill_all(x, 0);
    source->y.fill_all(y, 0);
    source->yx.fill_all(yx, 0);
    const auto entries = static_cast<double>((n + y.rows) * (n + y.rows));
    parallel_for(count_of(shape), chunk_size(30 + entries), 0, restore_items);
  });
  return {source, shape, {tolerant ? Errors::nan : Errors::raise}};
}

}  // namespace

const Part kStored(nullptr, [](py::module_& module) {
  module.def("compact_covariances", compact_covariances);
  module.def("tails", tails);
  module.def("settings", [](const Batch& batch) {
    return py::make_tuple(batch.policy().errors == Errors::nan, batch.source().precision());
  });
  module.def("restore", restore);
});

}  // namespace gaussib::python::for_stored
