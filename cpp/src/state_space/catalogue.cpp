#include "state_space/catalogue.hpp"

namespace gaussib::detail {

/// A square matrix for each distinct pair of two positive parameters, from write(a, b, out).
class Parametrised {
 public:
  template <class Write>
  Parametrised(const StackView& a, const char* a_name, const StackView& b, const char* b_name,
               Index size, const Write& write)
      : size_(size), full_(common_shape({&a, &b})) {
    shape_ = broadcast(a.distinct_shape(), b.distinct_shape(), "the parameters");
    require_memory(2 * volume(shape_) * static_cast<double>(size * size), "the batch of processes",
                   "make it in parts");
    const Stack first = positive_stack(a, shape_, a_name);
    const Stack second = positive_stack(b, shape_, b_name);
    values_ = Buffer<>(size * size * count_of(shape_));
    parallel_for(count_of(shape_), chunk_size(5), 0, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) {
        write(*first.data(i), *second.data(i), MatrixMap(&values_[i * size * size], size, size));
      }
    });
  }

  StackView view() const;

 private:
  Index size_;
  Shape full_;
  Shape shape_;
  Buffer<> values_;
};

StackView Parametrised::view() const {
  StackView view = StackView::packed(values_.data(), size_, size_, shape_);
  for (std::size_t axis = 0; axis < full_.size(); ++axis) {
    if (shape_[axis] != full_[axis]) view.strides[axis] = 0;
  }
  view.shape = full_;
  return view;
}

StackView sensor_noise(const StackView& variance, Index channels, Matrix& values) {
  require_numbers(variance, "sensor_var");
  const Stack given =
      checked_stack(variance, variance.shape, Errors::raise, [](const ConstMatrixMap& value) {
        if (value(0, 0) >= 0 && std::isfinite(value(0, 0))) return;
        refuse("sensor_var must be zero or more, and finite; found ", value(0, 0));
      });
  values.setZero(channels, channels * count_of(variance.shape));
  for (Index i = 0; i < count_of(variance.shape); ++i) {
    values.middleCols(i * channels, channels).diagonal().setConstant(*given.data(i));
  }
  return StackView::packed(values.data(), channels, channels, variance.shape);
}

}  // namespace gaussib::detail

namespace gaussib {

StateSpace oscillators(const StackView& damping, const StackView& dt, const StackView& frequency,
                       Observe observe, const StackView& sensor_var) {
  const detail::Parametrised drift(damping, "damping", frequency, "frequency", 2,
                                   [](double zeta, double omega, MatrixMap out) {
                                     out << 0, 1, -omega * omega, -2 * zeta * omega;
                                   });
  const detail::Parametrised diffusion(damping, "damping", frequency, "frequency", 2,
                                       [](double zeta, double omega, MatrixMap out) {
                                         out << 0, 0, 0, 4 * zeta * omega * omega * omega;
                                       });
  const Matrix observation = Matrix::Identity(observe == Observe::state ? 2 : 1, 2);
  Matrix noise;
  return StateSpace::batch_from_sde(drift.view(), diffusion.view(), dt, StackView::of(observation),
                                    detail::sensor_noise(sensor_var, observation.rows(), noise));
}

StateSpace oscillator(double damping, double dt, double frequency, Observe observe,
                      double sensor_var) {
  using detail::number;
  return oscillators(number(damping), number(dt), number(frequency), observe, number(sensor_var));
}

StateSpace ornstein_uhlenbecks(const StackView& timescale, const StackView& dt,
                               const StackView& variance, const StackView& sensor_var) {
  const detail::Parametrised drift(timescale, "timescale", variance, "variance", 1,
                                   [](double tau, double, MatrixMap out) { out << -1 / tau; });
  const detail::Parametrised diffusion(
      timescale, "timescale", variance, "variance", 1,
      [](double tau, double spread, MatrixMap out) { out << 2 * spread / tau; });
  Matrix noise;
  return StateSpace::batch_from_sde(drift.view(), diffusion.view(), dt, {},
                                    detail::sensor_noise(sensor_var, 1, noise));
}

StateSpace ornstein_uhlenbeck(double timescale, double dt, double variance, double sensor_var) {
  using detail::number;
  return ornstein_uhlenbecks(number(timescale), number(dt), number(variance), number(sensor_var));
}

StateSpace autoregressions(const StackView& coefficients, const StackView& noise_cov,
                           const StackView& sensor_cov, Errors errors) {
  const Index d = coefficients.rows;
  const Index n = coefficients.cols;
  if (d == 0 || n == 0 || n % d != 0) {
    refuse("coefficients must be one or more square matrices; found ", d, " x ", n, " in all");
  }
  const Shape shape = common_shape({&coefficients, &noise_cov});
  require_memory(8 * volume(shape) * std::pow(static_cast<double>(n), 2), "the autoregression",
                 "use a lower order");
  const Stack weights = finite_stack(coefficients, shape, "coefficients", errors);
  const Stack noises = covariance_stack(noise_cov, shape, d, "noise_cov", errors);
  Matrix transitions = Matrix::Zero(n, n * count_of(shape));
  Matrix covariances = transitions;
  for (Index i = 0; i < count_of(shape); ++i) {
    transitions.block(0, i * n, d, n) = weights[i];
    transitions.block(d, i * n, n - d, n - d).setIdentity();
    covariances.block(0, i * n, d, d) = noises[i];
  }
  const Matrix observation = Matrix::Identity(d, n);
  return StateSpace::batch(StackView::packed(transitions.data(), n, n, shape),
                           StackView::packed(covariances.data(), n, n, shape),
                           StackView::of(observation), sensor_cov, errors);
}

StateSpace autoregression(const MatrixIn& coefficients, const MatrixIn& noise_cov,
                          const MatrixIn& sensor_cov) {
  return autoregressions(StackView::of(coefficients), StackView::of(noise_cov),
                         StackView::of(sensor_cov));
}

}  // namespace gaussib
