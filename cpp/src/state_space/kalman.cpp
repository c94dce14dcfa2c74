#include "state_space/kalman.hpp"

namespace gaussib {

Kalman kalman_filter(const LinearModel& model, Index problem) {
  using linalg::inner_products;
  using linalg::times;
  if (model.failed(problem)) {
    const Matrix unknown = model.state_cov[problem];
    return {Matrix::Constant(model.states, model.sensor.channels(), kNaN), unknown, unknown,
            unknown};
  }
  const detail::Stretches stretches(model, problem);
  const ConstMatrixMap observation = model.sensor.observation[problem];
  detail::Ladder ladder(stretches, stretches.sample(Readout::observing(observation)));
  const detail::Stretch& newest = *ladder.sample();
  const auto past =
      stretches.focus(ladder.of_length(ladder.settled_length()), detail::Ends::finish);

  // Where the newest sample repeats what is known, it is preferred, which keeps the memory short.
  constexpr double kPreference = 0x1p20;
  detail::Chain chain(stretches, past->from_noise.rows() + newest.from_noise.rows());
  Matrix known(chain.state().rows(), newest.count() + past->count());
  known.rightCols(past->count()) = chain.summaries(*past);
  chain.pass(*past);
  known.leftCols(newest.count()) = kPreference * chain.summaries(newest);
  chain.pass(newest);
  const auto basis = detail::WhiteBasis::of(
      known,
      detail::block_diagonal(kPreference * kPreference * newest.sensitivity, past->sensitivity));
  const Matrix estimate = inner_products(basis.roots, chain.state());
  const Matrix error = chain.state() - times(basis.roots, estimate);
  const Matrix gain =
      kPreference *
      times(newest.mix, times(basis.mix.topRows(newest.count()), estimate)).transpose();
  const ConstMatrixMap transition = model.transition[problem];
  return {gain, transition - times(gain, times(observation, transition)),
          inner_products(estimate, estimate), inner_products(error, error)};
}

}  // namespace gaussib
