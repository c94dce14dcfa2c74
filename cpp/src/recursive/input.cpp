#include "recursive/input.hpp"

namespace gaussib::recursive {

Input::Input(const StateSpace& process, const Horizon& horizon) : past(horizon.past) {
  horizon.validate();
  if (!process.shape().empty()) {
    refuse("process must be one process; found a batch of shape ", to_text(process.shape()));
  }
  if (horizon.lag < 1) {
    refuse("lag must be at least 1, since a recursive filter predicts; found ", horizon.lag);
  }
  const SpanReducer reducer(process.model(), 0);
  const Matrix& root = reducer.state_root();
  state_whitener_ = whitener_of(root);
  if (state_whitener_.cols() == 0) refuse("the state of the process does not vary");
  observation = times(process.observation(), inner_products(root, times(root, state_whitener_)));
  sensor_cov = process.sensor_cov();
  const Matrix sensor_root = covariance_root(sensor_cov, "sensor_cov", process.model().precision);
  Matrix channel_roots(observation.cols() + sensor_root.cols(), observation.rows());
  channel_roots << observation.transpose(), sensor_root.transpose();
  channel_cov = inner_products(channel_roots, channel_roots);
  channel_whitener = whitener_of(channel_roots).transpose();

  const Ends step = ends_of(reducer, reducer.silence());
  transition = inner_products(step.last, step.first);
  backward = Squarings(transition.transpose());
  if (!backward.is_stable()) refuse("the process forgets too slowly; use a longer time step");
  const Matrix surprise = step.first - times(step.last, transition);
  backward_cov = inner_products(surprise, surprise);

  SpanDoubler target(reducer, reducer.sample(readout_of(horizon.target, process.observation())));
  SharedSpan ahead =
      target.of_length(horizon.future == kForever ? target.settled_length() : horizon.future);
  if (horizon.lag > 1) {
    SpanDoubler wait(reducer, reducer.silence());
    ahead = reducer.join(wait.of_length(horizon.lag - 1), ahead);
  }
  const Matrix unknown = ends_of(reducer, ahead).first;
  given_future = inner_products(unknown, unknown);

  if (!has_window()) return;
  window_ = SpanDoubler(reducer, reducer.sample(Readout::observing(process.observation())))
                .of_length(past);
  Ends window = ends_of(reducer, window_);
  older_given_window = inner_products(window.first, window.first);
  cross_given_window = inner_products(window.first, window.last);
  older_weights_ = std::move(window.first_weights);
}

Matrix Input::regress_on_window(const Matrix& rows) const {
  require_memory(3 * volume({past, observation.rows(), rows.rows()}), "the stacked map",
                 "use a shorter past");
  Matrix columns(past * observation.rows(), rows.rows());
  window_->expand(outer_products(older_weights_, rows), columns);
  return columns.transpose();
}

Matrix Input::whitener_of(const Matrix& roots) {
  Vector scales = roots.colwise().norm();
  scales = (scales.array() > 0).select(scales.cwiseInverse(), 0);
  const Matrix unit = roots * scales.asDiagonal();
  return scales.asDiagonal() *
         WhiteBasis::of(unit, Matrix::Identity(roots.cols(), roots.cols())).mix;
}

Input::Ends Input::ends_of(const SpanReducer& reducer, const SharedSpan& span) const {
  SpanSequence sequence(reducer, span->from_noise.rows());
  const WhiteBasis known = WhiteBasis::of(sequence.summaries(*span), span->sensitivity);
  const Matrix first = times(sequence.state(), state_whitener_);
  sequence.pass(*span);
  const Matrix last = times(sequence.state(), state_whitener_);
  const Matrix estimate = inner_products(known.roots, first);
  return {first - times(known.roots, estimate),
          last - times(known.roots, inner_products(known.roots, last)), times(known.mix, estimate)};
}

}  // namespace gaussib::recursive
