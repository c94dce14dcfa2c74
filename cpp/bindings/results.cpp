// gaussib._core.Batch and BatchEncoder, which every source's results share.
#include "arrays.hpp"
#include "gaussib/streaming.hpp"
#include "linalg/fir.hpp"
#include "module.hpp"
#include "results/batch_encoder.hpp"

namespace gaussib::python::for_results {
namespace {

const Batch& batch_of(const py::handle& self) { return self.cast<const Batch&>(); }

template <class Of>
py::array per_mode(const Batch& batch, const Of& of) {
  const Index modes = batch.modes();
  return read_only(computed(extended(batch.shape(), {modes}), [&](double* out) {
    const auto write = [&](const Spectrum& first, Index item, Index count) {
      for (Index j = 0; j < count * modes; ++j) {
        out[item * modes + j] = of(Mode{first.correlations[j], first.eigenvalues[j]});
      }
    };
    parallel_for(batch.size(), chunk_size(static_cast<double>(modes)), batch.policy().threads,
                 [&](Index begin, Index end) {
                   const Index step = batch.is_whole() ? end - begin : 1;
                   for (Index i = begin; i < end; i += step) write(batch.spectrum(i), i, step);
                 });
  }));
}

template <const double* Spectrum::* Values, double Mode::* Value>
py::array spectrum_array(const py::handle& self) {
  const Batch& batch = batch_of(self);
  if (!batch.is_whole() || batch.size() == 0) {
    return per_mode(batch, [](const Mode& mode) { return mode.*Value; });
  }
  return borrowed(batch.spectrum(0).*Values, extended(batch.shape(), {batch.modes()}), self);
}

py::array leading_vectors(const Batch& batch, Index count) {
  const Index kept = std::clamp<Index>(count, 0, batch.modes());
  return computed(extended(batch.shape(), {kept, batch.source().sizes().x}),
                  [&](double* out) { batch.vectors(kept, out); });
}

py::array vectors(const py::handle& self) {
  const Batch& batch = batch_of(self);
  const double* kept =
      batch.is_whole() ? without_gil([&] { return batch.source().all_vectors(); }) : nullptr;
  if (kept == nullptr) return read_only(leading_vectors(batch, batch.modes()));
  return borrowed(kept, extended(batch.shape(), {batch.modes(), batch.source().sizes().x}), self);
}

py::array ranks(const Batch& batch) {
  py::array_t<Index> result = new_array<Index>(extended(batch.shape(), {2}));
  Index* out = result.mutable_data();
  for (Index i = 0; i < batch.size(); ++i) {
    const Ranks rank = batch.source().ranks(batch.problem(i));
    *out++ = rank.x;
    *out++ = rank.y;
  }
  return read_only(result);
}

/// Each item's route as a number, and the names that the numbers stand for.
py::tuple routes(const Batch& batch) {
  auto numbers = new_array<Route>(batch.shape());
  Route* out = numbers.mutable_data();
  for (Index i = 0; i < batch.size(); ++i) out[i] = batch.source().route(batch.problem(i));
  py::list names;
  for (int i = 0; i <= static_cast<int>(Route::loaded); ++i)
    names.append(name_of(static_cast<Route>(i)));
  return py::make_tuple(numbers, names);
}

template <class Write>
py::tuple curve_arrays(const Shape& shape, const Write& write) {
  require_memory(4 * volume(shape), "the curve", "ask for fewer points at a time");
  auto beta = new_array(shape);
  auto rate = new_array(shape);
  auto relevance = new_array(shape);
  auto dimension = new_array<Index>(shape);
  const CurveArrays out{beta.mutable_data(), rate.mutable_data(), relevance.mutable_data(),
                        dimension.mutable_data()};
  without_gil([&] { write(out); });
  return py::make_tuple(beta, rate, relevance, dimension);
}

py::tuple curve(const Batch& batch, int axis, const Doubles& values) {
  Shape shape = batch.shape();
  shape.insert(shape.end(), values.shape(), values.shape() + values.ndim());
  return curve_arrays(shape, [&, flat = flat_view(values)](const CurveArrays& out) {
    batch.curve(static_cast<Axis>(axis), flat, out);
  });
}

py::array score(const Batch& batch, const py::array& matrix, const py::array& noise) {
  static_assert(sizeof(Score) == 3 * sizeof(double));
  const StackView columns = stack_view(matrix).transposed();
  const StackView noises = stack_view(noise);
  return computed(extended(batch.shape(), {3}), [&](double* out) {
    batch.score(columns, noises, reinterpret_cast<Score*>(out));
  });
}

/// `rows` is the encoder's matrix.
py::array score_at_rates(const Batch& batch, const Doubles& rows, const Doubles& rates) {
  if (rows.ndim() != 2 || batch.size() != 1)
    throw py::type_error("expected one matrix and problem");
  const ConstMatrixMap columns(rows.data(), rows.shape(1), rows.shape(0));
  return computed(extended(shape_of(rates), {3}), [&, flat = flat_view(rates)](double* out) {
    const ThreadLimit limit(batch.policy().threads);
    score_at_rates(batch.source(), batch.problem(0), columns, flat, reinterpret_cast<Score*>(out));
  });
}

template <void (Source::*Covariance)(Index, View) const, Index Sizes::* Rows, Index Sizes::* Cols>
py::array covariance(const Batch& batch) {
  const Sizes sizes = batch.source().sizes();
  return read_only(computed(extended(batch.shape(), {sizes.*Cols, sizes.*Rows}), [&](double* out) {
    write_items(batch, sizes.*Rows, sizes.*Cols, out, [&](Index i, const View& cov) {
      (batch.source().*Covariance)(batch.problem(i), cov);
    });
  }));
}

void bind_batch(py::module_& module) {
  py::class_<Batch>(module, "Batch")
      .def("shape", [](const Batch& batch) { return py::tuple(py::cast(batch.shape())); })
      .def("sizes",
           [](const Batch& batch) {
             const Sizes sizes = batch.source().sizes();
             return py::make_tuple(sizes.x, sizes.y, batch.modes());
           })
      .def("correlations", spectrum_array<&Spectrum::correlations, &Mode::correlation>)
      .def("eigenvalues", spectrum_array<&Spectrum::eigenvalues, &Mode::eigenvalue>)
      .def("critical_betas",
           [](const Batch& batch) {
             return per_mode(batch, [](const Mode& mode) { return mode.critical_beta(); });
           })
      .def("mode_information",
           [](const Batch& batch) {
             return per_mode(batch, [](const Mode& mode) { return mode.information(); });
           })
      .def(
          "information",
          [](const Batch& batch) {
            return read_only(computed(batch.shape(), [&](double* out) { batch.information(out); }));
          })
      .def("ranks", ranks)
      .def("routes", routes)
      .def("vectors", vectors)
      .def("leading_vectors", leading_vectors)
      .def("patterns",
           [](const Batch& batch) {
             const Shape shape = extended(batch.shape(), {batch.modes(), batch.source().sizes().x});
             return read_only(computed(shape, [&](double* out) { batch.patterns(out); }));
           })
      .def("cov_x", covariance<&Source::cov_x, &Sizes::x, &Sizes::x>)
      .def("cov_y", covariance<&Source::cov_y, &Sizes::y, &Sizes::y>)
      .def("cov_xy", covariance<&Source::cov_yx, &Sizes::y, &Sizes::x>)
      .def("curve", curve)
      .def("plot_curve",
           [](const Batch& batch) {
             return curve_arrays(extended(batch.shape(), {kPlotPoints}),
                                 [&](const CurveArrays& out) { batch.plot_curve(out); });
           })
      .def("score", score)
      .def("score_at_rates", score_at_rates)
      .def("select",
           [](const Batch& batch, const py::array_t<Index, py::array::c_style>& items) {
             return batch.select({items.data(), items.data() + items.size()}, shape_of(items));
           })
      .def("past", [](const Batch& batch) { return batch.layout().past; })
      .def("mean_x", [](const Batch& batch) { return to_flat_array(batch.layout().mean_x); })
      .def("mean_y", [](const Batch& batch) { return to_flat_array(batch.layout().mean_y); })
      .def("with_layout", [](const Batch& batch, Index past, const Doubles& x, const Doubles& y) {
        return batch.with_layout({past, flat_view(x), flat_view(y)});
      });
}

enum class Size : std::uint8_t { x, y, t };

template <void (Code::*Quantity)(View) const, Size Rows, Size Cols>
py::array code_matrix(const BatchEncoder& encoder) {
  const Sizes sizes = encoder.batch().source().sizes();
  const auto length = [&](Size size) {
    return size == Size::t ? encoder.rows() : size == Size::x ? sizes.x : sizes.y;
  };
  return read_only(
      computed(extended(encoder.batch().shape(), {length(Cols), length(Rows)}),
               [&](double* out) { encoder.write(Quantity, length(Rows), length(Cols), out); }));
}

py::array transform(const BatchEncoder& encoder, const Doubles& matrix, const py::array& series) {
  const Batch& batch = encoder.batch();
  const StackView view = stack_view(series);
  const Index n = batch.source().sizes().x;
  const Index windows = linalg::window_count(view.rows, view.cols, batch.layout().past, n);
  const ConstMatrixMap filters(matrix.data(), n, matrix.size() / n);
  return computed(extended(view.shape, {windows, filters.cols()}), [&](double* out) {
    linalg::filter_trials(view, filters, batch.layout().mean_x, out, batch.policy().threads);
  });
}

void bind_encoder(py::module_& module) {
  py::class_<BatchEncoder>(module, "BatchEncoder")
      .def(py::init([](const Batch& batch, int axis, const Doubles& values) {
        const StackView view = StackView::packed(values.data(), 1, 1, shape_of(values));
        return without_gil([&] { return BatchEncoder(batch, static_cast<Axis>(axis), view); });
      }))
      .def("points",
           [](const py::handle& self) {
             const auto& encoder = self.cast<const BatchEncoder&>();
             const Shape shape =
                 extended(encoder.batch().shape(), {sizeof(Point) / sizeof(double)});
             return borrowed(reinterpret_cast<const double*>(encoder.points()), shape, self);
           })
      .def("alphas",
           [](const py::handle& self) {
             const auto& encoder = self.cast<const BatchEncoder&>();
             return borrowed(encoder.alphas(), extended(encoder.batch().shape(), {encoder.rows()}),
                             self);
           })
      .def("matrix",
           [](const BatchEncoder& encoder) {
             const Batch& batch = encoder.batch();
             const Shape shape =
                 extended(batch.shape(), {encoder.rows(), batch.source().sizes().x});
             return read_only(computed(shape, [&](double* out) { encoder.columns(out); }));
           })
      .def("cov_t", code_matrix<&Code::cov_t, Size::t, Size::t>)
      .def("cov_tx", code_matrix<&Code::cov_xt, Size::x, Size::t>)
      .def("cov_ty", code_matrix<&Code::cov_yt, Size::y, Size::t>)
      .def("cov_x_given_t", code_matrix<&Code::cov_x_given_t, Size::x, Size::x>)
      .def("cov_y_given_t", code_matrix<&Code::cov_y_given_t, Size::y, Size::y>)
      .def("reconstructor", code_matrix<&Code::reconstructor, Size::x, Size::t>)
      .def("predictor", code_matrix<&Code::predictor, Size::y, Size::t>)
      .def("transform", transform)
      .def("to_text", [](const BatchEncoder& encoder, const Doubles& matrix) {
        const Layout& layout = encoder.batch().layout();
        const ConstMatrixMap columns(matrix.data(), encoder.batch().source().sizes().x,
                                     encoder.rows());
        return StreamingEncoder(columns.transpose(), layout.past, layout.mean_x).to_text();
      });
}

}  // namespace

const Part kResults(nullptr, [](py::module_& module) {
  bind_batch(module);
  bind_encoder(module);
});

}  // namespace gaussib::python::for_results
