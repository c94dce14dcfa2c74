#include "state_space/state_space.hpp"

#include "state_space/amended_modes.hpp"
#include "state_space/state_source.hpp"

namespace gaussib {

StateSpace::StateSpace(const ConstView& transition, const ConstView& process_cov,
                       const ConstView& observation, const ConstView& sensor_cov)
    : StateSpace(batch(StackView::of(transition), StackView::of(process_cov),
                       StackView::of(observation), StackView::of(sensor_cov))) {}

StateSpace StateSpace::batch(const StackView& transition, const StackView& process_cov,
                             const StackView& observation, const StackView& sensor_cov,
                             Errors errors) {
  return StateSpace(std::make_shared<LinearModel>(transition, process_cov, nullptr, observation,
                                                  sensor_cov, errors));
}

StateSpace StateSpace::from_sde(const ConstView& drift, const ConstView& diffusion_cov, double dt,
                                const ConstView& observation, const ConstView& sensor_cov) {
  return batch_from_sde(StackView::of(drift), StackView::of(diffusion_cov),
                        StackView::packed(&dt, 1, 1, {}), StackView::of(observation),
                        StackView::of(sensor_cov));
}

StateSpace StateSpace::batch_from_sde(const StackView& drift, const StackView& diffusion_cov,
                                      const StackView& dt, const StackView& observation,
                                      const StackView& sensor_cov, Errors errors) {
  return StateSpace(
      std::make_shared<LinearModel>(drift, diffusion_cov, &dt, observation, sensor_cov, errors));
}

ConstMatrixMap StateSpace::transition(Index problem) const {
  return model_->transition[checked(problem)];
}

ConstMatrixMap StateSpace::process_cov(Index problem) const {
  return model_->process_cov[checked(problem)];
}

ConstMatrixMap StateSpace::observation(Index problem) const {
  return model_->sensor.observation[checked(problem)];
}

ConstMatrixMap StateSpace::sensor_cov(Index problem) const {
  return model_->sensor.cov[checked(problem)];
}

Matrix StateSpace::autocov(Index lags, Index problem) const {
  const LaggedMoments moments = model_->moments(checked(problem));
  return moments.autocov(moments.observed(), lags);
}

Batch StateSpace::bottlenecks(const Horizon& horizon, Options options) const {
  horizon.validate();
  options.validate();
  if (model_->errors == Errors::nan) options.errors = Errors::nan;
  const auto whole = std::make_shared<const StateSource>(model_, horizon, options.threads);
  std::shared_ptr<const Source> source = whole;
  if (options.modes < whole->sizes().modes) {
    source = std::make_shared<AmendedModes>(whole, count_of(shape()), options.modes);
  }
  return Batch(source, shape(), options).with_layout({whole->windows().past, {}, {}});
}

Bottleneck StateSpace::bottleneck(const Horizon& horizon, const Options& options) const {
  if (!shape().empty()) refuse("a batch of shape ", to_text(shape()), " needs bottlenecks()");
  return bottlenecks(horizon, options)[0];
}

Index StateSpace::checked(Index problem) const {
  if (problem < 0 || problem >= count_of(shape())) throw std::out_of_range("no such process");
  return problem;
}

}  // namespace gaussib
