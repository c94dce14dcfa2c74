// gaussib._core.state_space
#include "module.hpp"
#include "processes.hpp"
#include "state_space/batch_sampling.hpp"

namespace gaussib::python::for_state_space {
namespace {

/// make(views of the arrays)
template <class Make, class... Arrays>
StateSpace made_from(const Make& make, const Arrays&... arrays) {
  const auto views = std::make_tuple(stack_view(arrays)...);
  return without_gil([&] { return std::apply(make, views); });
}

/// `make`, given its last argument, which says what becomes of a bad process.
template <class Make>
auto with_policy(const Make& make, bool tolerant) {
  return
      [=](const auto&... views) { return make(views..., tolerant ? Errors::nan : Errors::raise); };
}

/// The stack as a read-only array over the whole batch.
py::array borrowed_stack(const Stack& stack, const py::handle& self) {
  const Shape& batch = self.cast<const StateSpace&>().shape();
  const StackView view = stack.view();
  Shape strides(batch.size(), 0);
  for (std::size_t back = 1; back <= view.shape.size(); ++back) {
    const std::size_t axis = view.shape.size() - back;
    if (view.shape[axis] != 1) strides[batch.size() - back] = 8 * view.strides[axis];
  }
  return read_only(py::array_t<double>(extended(batch, {view.rows, view.cols}),
                                       extended(strides, {8, 8 * view.rows}),
                                       static_cast<const double*>(view.data), self));
}

py::tuple matrices(const py::handle& self) {
  const LinearModel& model = self.cast<const StateSpace&>().model();
  return py::make_tuple(
      borrowed_stack(model.transition, self), borrowed_stack(model.process_cov, self),
      borrowed_stack(model.sensor.observation, self), borrowed_stack(model.sensor.cov, self),
      borrowed_stack(model.state_cov, self));
}

/// An array of the batch's shape and then `item`, from write(problem, double*).
template <class Write>
py::array per_process(const StateSpace& process, const Shape& item, const Write& write) {
  Shape shape = process.shape();
  shape.insert(shape.end(), item.begin(), item.end());
  return computed(shape, [&](double* out) {
    for (Index i = 0; i < count_of(process.shape()); ++i) {
      write(i, out + i * count_of(item));
      if (i % 64 == 63) check_interrupt();
    }
  });
}

py::array autocov(const StateSpace& process, Index lags) {
  return per_process(process, {lags, process.channels(), process.channels()},
                     [&](Index i, double* out) { write_blocks(process.autocov(lags, i), out); });
}

py::array sample(const StateSpace& process, Index length, const py::function& standard_normal) {
  const Normals normals = normals_of(standard_normal);
  return computed(extended(process.shape(), {length, process.channels()}),
                  [&](double* out) { draw_paths(process.model(), length, normals, out); });
}

/// The four matrices side by side.
py::array kalman(const StateSpace& process) {
  const Index cols = process.channels() + 3 * process.states();
  return per_process(process, {process.states(), cols}, [&](Index i, double* out) {
    const Kalman filter = process.kalman(i);
    MatrixMap(out, cols, process.states()) << filter.gain.transpose(), filter.feedback.transpose(),
        filter.estimate_cov, filter.error_cov;
  });
}

}  // namespace

const Part kStateSpace("state_space", [](py::module_& module) {
  using Array = const py::array&;
  py::class_<StateSpace>(module, "StateSpace")
      .def("matrices", matrices)
      .def("autocov", autocov)
      .def("sample", sample)
      .def("kalman", kalman)
      .def("bottlenecks", bottlenecks<StateSpace>);
  module.def("discrete",
             [](Array transition, Array noise, Array observation, Array sensor, bool tolerant) {
               return made_from(with_policy(&StateSpace::batch, tolerant), transition, noise,
                                observation, sensor);
             });
  module.def("sde", [](Array drift, Array diffusion, Array dt, Array observation, Array sensor,
                       bool tolerant) {
    return made_from(with_policy(&StateSpace::batch_from_sde, tolerant), drift, diffusion, dt,
                     observation, sensor);
  });
  module.def("oscillator", [](Array damping, Array dt, Array frequency, Array sensor,
                              bool position) {
    const auto make = [=](const StackView& zeta, const StackView& step, const StackView& omega,
                          const StackView& noise) {
      return oscillators(zeta, step, omega, position ? Observe::position : Observe::state, noise);
    };
    return made_from(make, damping, dt, frequency, sensor);
  });
  module.def("ornstein_uhlenbeck", [](Array timescale, Array dt, Array variance, Array sensor) {
    return made_from(ornstein_uhlenbecks, timescale, dt, variance, sensor);
  });
  module.def("autoregression", [](Array coefficients, Array noise, Array sensor, bool tolerant) {
    return made_from(with_policy(&autoregressions, tolerant), coefficients, noise, sensor);
  });
});

}  // namespace gaussib::python::for_state_space
