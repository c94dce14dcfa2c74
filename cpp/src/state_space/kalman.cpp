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
  const detail::SpanReducer reducer(model, problem);
  const ConstMatrixMap observation = model.sensor.observation[problem];
  detail::SpanDoubler doubler(reducer, reducer.sample(Readout::observing(observation)));
  const detail::ReducedSpan& newest = *doubler.sample();
  const auto past =
      reducer.focus(doubler.of_length(doubler.settled_length()), detail::Ends::finish);

  // Where the newest sample repeats what is known, it is preferred, which keeps the memory short.
  constexpr double kPreference = 0x1p20;
  detail::SpanSequence sequence(reducer, past->from_noise.rows() + newest.from_noise.rows());
  Matrix known(sequence.state().rows(), newest.count() + past->count());
  known.rightCols(past->count()) = sequence.summaries(*past);
  sequence.pass(*past);
  known.leftCols(newest.count()) = kPreference * sequence.summaries(newest);
  sequence.pass(newest);
  const auto basis = detail::WhiteBasis::of(
      known,
      detail::block_diagonal(kPreference * kPreference * newest.sensitivity, past->sensitivity));
  const Matrix estimate = inner_products(basis.roots, sequence.state());
  const Matrix error = sequence.state() - times(basis.roots, estimate);
  const Matrix gain =
      kPreference *
      times(newest.mix, times(basis.mix.topRows(newest.count()), estimate)).transpose();
  const ConstMatrixMap transition = model.transition[problem];
  return {gain, transition - times(gain, times(observation, transition)),
          inner_products(estimate, estimate), inner_products(error, error)};
}

}  // namespace gaussib
