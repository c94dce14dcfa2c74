#include "state_space/stretch.hpp"

namespace gaussib::detail {

void Stretch::expand(const ConstView& weights, View out) const {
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

Stretches::Stretches(const LinearModel& model, Index problem)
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

Matrix Stretches::own_weights(const Matrix& given) const {
  return form_ ? linalg::times(given, form_->basis) : given;
}

Matrix Stretches::to_given(const Matrix& own) const {
  return form_ ? linalg::outer_products(own, form_->basis) : own;
}

Matrix Stretches::channel_roots(const Readout& readout) const {
  Matrix out(states_ + sensor_root_.cols(), readout.channels());
  out << linalg::outer_products(state_root_, own_weights(readout.signal)),
      linalg::times(readout.sensor, sensor_root_).transpose();
  return out;
}

SharedStretch Stretches::sample(const Readout& readout) const {
  const Matrix sensor = linalg::times(readout.sensor, sensor_root_);
  Vector scales = sensor.rowwise().norm();
  Vector deviations = state_root_.colwise().norm();
  if (form_) deviations = form_->basis.cwiseAbs() * deviations;
  if (scales.size() > 0) scales += readout.signal.cwiseAbs() * deviations;
  scales = (scales.array() > 0).select(scales.cwiseInverse(), 0);
  const Matrix combinations = independent_channels(readout, scales);
  const Index count = combinations.cols();

  auto out = std::make_shared<Stretch>();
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

SharedStretch Stretches::silence() const {
  return sample({Matrix(0, states_), Matrix(0, sensor_root_.rows())});
}

SharedStretch Stretches::join(const SharedStretch& older, const SharedStretch& newer) const {
  const Index count = older->count();
  const Index width = count + newer->from_state.cols();
  const Index noises = older->from_noise.rows();
  Stretch both{Matrix(states_, width),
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

SharedStretch Stretches::focus(const SharedStretch& whole, Ends ends) const {
  Stretch same = *whole;
  same.older = whole;
  same.newer = nullptr;
  return summarise(std::move(same), ends);
}

bool Stretches::separates_ends(const Stretch& stretch) const {
  constexpr double kNegligibleCorrelation = 1e-10;
  const Matrix all = roots(stretch);
  const WhiteBasis basis = WhiteBasis::of(all.leftCols(stretch.count()), stretch.sensitivity);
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

Matrix Stretches::independent_channels(const Readout& readout, const Vector& scales) const {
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

void Stretches::find_state_root(const ConstView& cov) {
  if (const auto root = clear_root(cov)) {
    state_root_ = root->transpose();
    return;
  }
  state_root_.setZero(states_, states_);
  SharedStretch wait = silence();
  while (wait->from_state.cwiseAbs().maxCoeff() > 1e-35 && wait->length < kForever / 4) {
    wait = join(wait, wait);
  }
  const Matrix root = linalg::shortened(wait->from_noise);
  state_root_.topRows(root.rows()) = root;
}

Matrix Stretches::roots(const Stretch& stretch) const {
  Matrix out(states_ + stretch.from_noise.rows(), stretch.from_state.cols());
  out << linalg::times(state_root_, stretch.from_state), stretch.from_noise;
  return out;
}

Matrix Stretches::end_roots(const Matrix& all, Ends ends) const {
  Matrix out = Matrix::Zero(all.rows(), ends == Ends::both ? 2 * states_ : states_);
  if (ends != Ends::finish) out.topLeftCorner(states_, states_) = state_root_;
  if (ends != Ends::start) out.rightCols(states_) = all.rightCols(states_);
  return out;
}

SharedStretch Stretches::summarise(Stretch stretch, Ends ends) const {
  const Index given = stretch.sensitivity.cols();
  const Matrix all = roots(stretch);
  WhiteBasis basis =
      WhiteBasis::of(all.leftCols(given), stretch.sensitivity, stretch.from_state.leftCols(given));
  stretch.rank -= given - basis.rank();
  if (const Index enough = (ends == Ends::both ? 2 : 1) * states_; basis.rank() > enough) {
    Matrix cov = linalg::inner_products(basis.roots, end_roots(all, ends));
    Vector tau(enough);
    linalg::factor_qr(cov, tau);
    Matrix directions = Matrix::Identity(basis.rank(), enough);
    linalg::apply_reflectors(cov, tau, directions);
    basis.restrict_to(directions);
  }
  Matrix from_state(states_, basis.rank() + states_);
  Matrix from_noise(stretch.from_noise.rows(), from_state.cols());
  from_state << basis.carried, stretch.from_state.rightCols(states_);
  from_noise << basis.roots.bottomRows(from_noise.rows()), stretch.from_noise.rightCols(states_);
  stretch.from_state = std::move(from_state);
  stretch.from_noise = linalg::shortened(std::move(from_noise));
  stretch.sensitivity = std::move(basis.sensitivity);
  stretch.mix = std::move(basis.mix);
  check_interrupt();
  return std::make_shared<const Stretch>(std::move(stretch));
}

Ladder::Ladder(const Stretches& stretches, SharedStretch sample)
    : stretches_(stretches), rungs_{std::move(sample)} {}

SharedStretch Ladder::of_length(Index length) {
  SharedStretch whole;
  for (std::size_t level = 0; length > 0; ++level, length /= 2) {
    if (length % 2 == 1) whole = whole ? stretches_.join(rung(level), whole) : rung(level);
  }
  return whole;
}

Index Ladder::settled_length() {
  std::size_t level = 0;
  while (sample()->mix.rows() * rung(level)->length < stretches_.states()) ++level;
  while (rung(level)->length < kLongestWindow && !stretches_.separates_ends(*rung(level))) ++level;
  return rung(level)->length;
}

SharedStretch Ladder::rung(std::size_t level) {
  while (rungs_.size() <= level) rungs_.push_back(stretches_.join(rungs_.back(), rungs_.back()));
  return rungs_[level];
}

Chain::Chain(const Stretches& stretches, Index noises)
    : stretches_(stretches),
      state_(Matrix::Zero(stretches.states() + noises, stretches.states())),
      used_(stretches.states()) {
  state_.topRows(used_) = stretches.own_state_root();
}

void Chain::pass(const Stretch& stretch) {
  state_ = variables(stretch, stretch.count(), state_.cols());
  used_ += stretch.from_noise.rows();
}

Matrix Chain::variables(const Stretch& stretch, Index first, Index count) const {
  Matrix out = linalg::times(state_, stretch.from_state.middleCols(first, count));
  out.middleRows(used_, stretch.from_noise.rows()) = stretch.from_noise.middleCols(first, count);
  return out;
}

}  // namespace gaussib::detail
