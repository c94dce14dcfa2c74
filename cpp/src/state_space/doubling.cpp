#include "state_space/doubling.hpp"

namespace gaussib::detail {

void ReducedSpan::expand(const ConstView& weights, View out) const {
  Scratch parts(mix.rows(), weights.cols());
  linalg::multiply(mix, linalg::Op::plain, weights, linalg::Op::plain, parts);
  if (!older) {
    out = parts;
    return;
  }
  if (length >= 4096) check_interrupt();
  const Index rows = out.rows() / length * older->length;
  older->expand(parts.topRows(older->count()), out.bottomRows(rows));
  if (newer) newer->expand(parts.bottomRows(newer->count()), out.topRows(out.rows() - rows));
}

SpanReducer::SpanReducer(const LinearModel& model, Index problem)
    : states_(model.states),
      form_(model.triangular_form(problem)),
      transition_(form_ ? form_->transition : Matrix(model.transition[problem])),
      process_root_(form_ ? form_->process_root : model.process_root(problem)),
      sensor_root_(model.sensor_root(problem)) {
  const StridedMap sensor_cov = strided(model.sensor.cov[problem]);
  precision_ = std::max(model.precision, apparent_precision({&sensor_cov}));
  find_state_root(form_ ? ConstView(form_->state_cov) : ConstView(model.state_cov[problem]));
  given_root_ = to_given(state_root_);
}

Matrix SpanReducer::own_weights(const Matrix& given) const {
  return form_ ? linalg::times(given, form_->basis) : given;
}

Matrix SpanReducer::to_given(const Matrix& own) const {
  return form_ ? linalg::outer_products(own, form_->basis) : own;
}

Matrix SpanReducer::channel_roots(const Readout& readout) const {
  Matrix out(states_ + sensor_root_.cols(), readout.channels());
  out << linalg::outer_products(state_root_, own_weights(readout.signal)),
      linalg::times(readout.sensor, sensor_root_).transpose();
  return out;
}

SharedSpan SpanReducer::sample(const Readout& readout) const {
  const Matrix sensor = linalg::times(readout.sensor, sensor_root_);
  Vector scales = sensor.rowwise().norm();
  Vector deviations = state_root_.colwise().norm();
  if (form_) deviations = form_->basis.cwiseAbs() * deviations;
  if (scales.size() > 0) scales += readout.signal.cwiseAbs() * deviations;
  scales = (scales.array() > 0).select(scales.cwiseInverse(), 0);
  const Matrix combinations = independent_channels(readout, scales);
  const Index count = combinations.cols();

  auto out = std::make_shared<ReducedSpan>();
  out->mix = scales.asDiagonal() * combinations;
  Matrix variables(count + states_, states_);
  variables << linalg::inner_products(out->mix, own_weights(readout.signal)),
      Matrix::Identity(states_, states_);
  out->from_state = linalg::times(variables, transition_).transpose();
  out->from_noise.setZero(process_root_.cols() + sensor.cols(), count + states_);
  out->from_noise.topRows(process_root_.cols()) =
      linalg::times(variables, process_root_).transpose();
  out->from_noise.bottomLeftCorner(sensor.cols(), count) = linalg::inner_products(sensor, out->mix);
  out->sensitivity = linalg::inner_products(combinations, combinations);
  out->rank = count;
  return out;
}

SharedSpan SpanReducer::silence() const {
  return sample({Matrix(0, states_), Matrix(0, sensor_root_.rows())});
}

SharedSpan SpanReducer::join(const SharedSpan& older, const SharedSpan& newer) const {
  const Index count = older->count();
  const Index width = count + newer->from_state.cols();
  const Index noises = older->from_noise.rows();
  ReducedSpan both{Matrix(states_, width),
                   Matrix::Zero(noises + newer->from_noise.rows(), width),
                   block_diagonal(older->sensitivity, newer->sensitivity),
                   older->length + newer->length,
                   older->rank + newer->rank,
                   {},
                   older,
                   newer};
  both.from_state << older->from_state.leftCols(count),
      linalg::times(older->from_state.rightCols(states_), newer->from_state);
  both.from_noise.topLeftCorner(noises, count) = older->from_noise.leftCols(count);
  both.from_noise.rightCols(width - count)
      << linalg::times(older->from_noise.rightCols(states_), newer->from_state),
      newer->from_noise;
  return summarise(std::move(both), Ends::both);
}

SharedSpan SpanReducer::focus(const SharedSpan& whole, Ends ends) const {
  ReducedSpan same = *whole;
  same.older = whole;
  same.newer = nullptr;
  return summarise(std::move(same), ends);
}

bool SpanReducer::separates_ends(const ReducedSpan& span) const {
  constexpr double kNegligibleCorrelation = 1e-10;
  const Matrix all = roots(span);
  const WhiteBasis basis = WhiteBasis::of(all.leftCols(span.count()), span.sensitivity);
  Matrix errors = end_roots(all, Ends::both);
  const Matrix weights = linalg::inner_products(basis.roots, errors);
  const Vector rounding =
      basis.rounding(weights) + rounding_deviation(1) * errors.colwise().norm().transpose();
  errors -= linalg::times(basis.roots, weights);
  const Vector deviations = errors.colwise().norm();
  const Vector slack = kNegligibleCorrelation * deviations + rounding;
  const Matrix allowed = linalg::outer_products(slack.head(states_), deviations.tail(states_)) +
                         linalg::outer_products(deviations.head(states_), slack.tail(states_));
  const Matrix cov = linalg::inner_products(errors.leftCols(states_), errors.rightCols(states_));
  return (cov.array().abs() <= allowed.array()).all();
}

Matrix SpanReducer::independent_channels(const Readout& readout, const Vector& scales) const {
  const Index count = readout.channels();
  if (count < 2) return Matrix::Identity(count, count);
  const StridedMap signal = strided(readout.signal);
  const double error = std::pow(std::max(precision_, apparent_precision({&signal})) / kEpsilon, 2);
  const Matrix channels = channel_roots(readout) * scales.asDiagonal();
  const WhiteBasis basis = WhiteBasis::of(channels, error * Matrix::Identity(count, count));
  if (basis.rank() == count) return Matrix::Identity(count, count);
  Vector units = channels.colwise().norm();
  units = (units.array() > rounding_deviation(error)).select(units.cwiseInverse(), 0);
  const Matrix loadings = units.asDiagonal() * linalg::inner_products(channels, basis.roots);
  return units.asDiagonal() *
         WhiteBasis::of(loadings, Matrix::Identity(basis.rank(), basis.rank())).roots;
}

void SpanReducer::find_state_root(const ConstView& cov) {
  if (const auto root = clear_root(cov)) {
    state_root_ = root->transpose();
    return;
  }
  state_root_.setZero(states_, states_);
  SharedSpan wait = silence();
  while (wait->from_state.cwiseAbs().maxCoeff() > 1e-35 && wait->length < kForever / 4) {
    wait = join(wait, wait);
  }
  const Matrix root = linalg::qr_triangle(wait->from_noise);
  state_root_.topRows(root.rows()) = root;
}

Matrix SpanReducer::roots(const ReducedSpan& span) const {
  Matrix out(states_ + span.from_noise.rows(), span.from_state.cols());
  out << linalg::times(state_root_, span.from_state), span.from_noise;
  return out;
}

Matrix SpanReducer::end_roots(const Matrix& all, Ends ends) const {
  Matrix out = Matrix::Zero(all.rows(), ends == Ends::both ? 2 * states_ : states_);
  if (ends != Ends::finish) out.topLeftCorner(states_, states_) = state_root_;
  if (ends != Ends::start) out.rightCols(states_) = all.rightCols(states_);
  return out;
}

SharedSpan SpanReducer::summarise(ReducedSpan span, Ends ends) const {
  const Index given = span.sensitivity.cols();
  const Matrix all = roots(span);
  WhiteBasis basis =
      WhiteBasis::of(all.leftCols(given), span.sensitivity, span.from_state.leftCols(given));
  span.rank -= given - basis.rank();
  if (const Index enough = (ends == Ends::both ? 2 : 1) * states_; basis.rank() > enough) {
    Matrix cov = linalg::inner_products(basis.roots, end_roots(all, ends));
    Vector tau(enough);
    linalg::factor_qr(cov, tau);
    Matrix directions = Matrix::Identity(basis.rank(), enough);
    linalg::apply_reflectors(cov, tau, directions);
    basis.restrict_to(directions);
  }
  Matrix from_state(states_, basis.rank() + states_);
  Matrix from_noise(span.from_noise.rows(), from_state.cols());
  from_state << basis.carried, span.from_state.rightCols(states_);
  from_noise << basis.roots.bottomRows(from_noise.rows()), span.from_noise.rightCols(states_);
  span.from_state = std::move(from_state);
  span.from_noise = linalg::qr_triangle(std::move(from_noise));
  span.sensitivity = std::move(basis.sensitivity);
  span.mix = std::move(basis.mix);
  check_interrupt();
  return std::make_shared<const ReducedSpan>(std::move(span));
}

SpanDoubler::SpanDoubler(const SpanReducer& reducer, SharedSpan sample)
    : reducer_(reducer), doubled_{std::move(sample)} {}

SharedSpan SpanDoubler::of_length(Index length) {
  SharedSpan whole;
  for (std::size_t level = 0; length > 0; ++level, length /= 2) {
    if (length % 2 == 1) whole = whole ? reducer_.join(doubled(level), whole) : doubled(level);
  }
  return whole;
}

Index SpanDoubler::settled_length() {
  std::size_t level = 0;
  while (sample()->mix.rows() * doubled(level)->length < reducer_.states()) ++level;
  while (doubled(level)->length < kLongestWindow && !reducer_.separates_ends(*doubled(level)))
    ++level;
  return doubled(level)->length;
}

SharedSpan SpanDoubler::doubled(std::size_t level) {
  while (doubled_.size() <= level)
    doubled_.push_back(reducer_.join(doubled_.back(), doubled_.back()));
  return doubled_[level];
}

SpanSequence::SpanSequence(const SpanReducer& reducer, Index noises)
    : reducer_(reducer),
      state_(Matrix::Zero(reducer.states() + noises, reducer.states())),
      used_(reducer.states()) {
  state_.topRows(used_) = reducer.own_state_root();
}

void SpanSequence::pass(const ReducedSpan& span) {
  state_ = variables(span, span.count(), state_.cols());
  used_ += span.from_noise.rows();
}

Matrix SpanSequence::variables(const ReducedSpan& span, Index first, Index count) const {
  Matrix out = linalg::times(state_, span.from_state.middleCols(first, count));
  out.middleRows(used_, span.from_noise.rows()) = span.from_noise.middleCols(first, count);
  return out;
}

}  // namespace gaussib::detail
