#include "state_space/amended_modes.hpp"
#include "state_space/kalman.hpp"
#include "state_space/sampling.hpp"
#include "state_space/state_source.hpp"

namespace gaussib {

StateSpace::StateSpace(const MatrixIn& transition, const MatrixIn& process_cov,
                       const MatrixIn& observation, const MatrixIn& sensor_cov)
    : StateSpace(batch(StackView::of(transition), StackView::of(process_cov),
                       StackView::of(observation), StackView::of(sensor_cov))) {}

StateSpace StateSpace::batch(const StackView& transition, const StackView& process_cov,
                             const StackView& observation, const StackView& sensor_cov,
                             Errors errors) {
  return StateSpace(std::make_shared<LinearModel>(transition, process_cov, nullptr, observation,
                                                  sensor_cov, errors));
}

StateSpace StateSpace::from_sde(const MatrixIn& drift, const MatrixIn& diffusion_cov, double dt,
                                const MatrixIn& observation, const MatrixIn& sensor_cov) {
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

StateSpace::StateSpace(std::shared_ptr<const LinearModel> model) : model_(std::move(model)) {}

const Shape& StateSpace::shape() const { return model_->shape; }
Index StateSpace::states() const { return model_->states; }
Index StateSpace::channels() const { return model_->sensor.channels(); }

detail::Held StateSpace::held(Part part, Index problem) const {
  const std::array stacks = {&model_->transition, &model_->process_cov, &model_->sensor.observation,
                             &model_->sensor.cov, &model_->state_cov};
  return detail::Held::of((*stacks.at(static_cast<std::size_t>(part)))[checked(problem)]);
}

void StateSpace::write_autocov(Index lags, Index problem, detail::MatrixOut out) const {
  const LaggedMoments moments = model_->moments(checked(problem));
  out.assign(moments.autocov(moments.observed(), lags));
}

void StateSpace::write_kalman(Index problem, detail::MatrixOut gain, detail::MatrixOut feedback,
                              detail::MatrixOut estimate_cov, detail::MatrixOut error_cov) const {
  const Kalman filter = kalman_filter(*model_, checked(problem));
  gain.assign(filter.gain);
  feedback.assign(filter.feedback);
  estimate_cov.assign(filter.estimate_cov);
  error_cov.assign(filter.error_cov);
}

void StateSpace::write_sample(Index length, detail::Noise noise, Index problem,
                              detail::MatrixOut out) const {
  Matrix path = empty_path(channels(), length);
  draw_path(*model_, checked(problem), as_normals(noise),
            MatrixMap(path.data(), channels(), length));
  out.assign(path.transpose());
}

Batch StateSpace::bottlenecks(const Horizon& horizon, Options options) const {
  horizon.validate();
  options.validate();
  const ThreadLimit limit(options.threads);
  if (model_->errors == Errors::nan) options.errors = Errors::nan;
  const auto whole = std::make_shared<const StateSource>(model_, horizon, options.threads);
  std::shared_ptr<const Source> source = whole;
  if (options.modes < whole->sizes().modes) {
    source = std::make_shared<AmendedModes>(whole, count_of(shape()), options.modes);
  }
  return Batch(source, shape(), options).with_layout({whole->windows().past, {}, {}});
}

void StateSpace::require_one() const {
  if (!shape().empty()) refuse("a batch of shape ", to_text(shape()), " needs bottlenecks()");
}

Index StateSpace::checked(Index problem) const {
  if (problem < 0 || problem >= count_of(shape())) throw std::out_of_range("no such process");
  return problem;
}

}  // namespace gaussib
