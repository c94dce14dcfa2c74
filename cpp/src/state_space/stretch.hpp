// Stretches of time, each summed up by a few variables. All that a stretch's samples say of the
// rest of the process, they say through the states at its two ends, so 2s variables suffice. Two
// stretches join into one, and a window of k samples takes log k joins: a square-root form of the
// doubling algorithm for the Riccati equation, which needs no inverse of any model matrix.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "linalg/reflectors.hpp"
#include "state_space/linear_model.hpp"
#include "state_space/white_basis.hpp"

namespace gaussib::detail {

struct Stretch;
using SharedStretch = std::shared_ptr<const Stretch>;

/// Its variables are the `count` summaries, then the state at its last sample.
struct Stretch {
  Matrix from_state;  // their weights on the state just before it, s x (count + s)
  Matrix from_noise;  // and on unit noises of its own
  Matrix sensitivity;
  Index length = 1;
  Index rank = 0;  // of all its samples

  /// The summaries in terms of those of `older` and `newer`, or of one sample if both are null.
  Matrix mix;
  SharedStretch older;
  SharedStretch newer;

  Index count() const { return mix.cols(); }

  /// Turns weights on the summaries into weights on the samples, newest first.
  void expand(const ConstView& weights, View out) const {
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
};

/// Which states the summaries must be sufficient for.
enum class Ends : std::uint8_t { both, start, finish };

/// Makes the stretches of one process.
class Stretches {
 public:
  Stretches(const LinearModel& model, Index problem)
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

  Index states() const { return states_; }

  /// The stationary state as variables: P = rootᵀ root.
  const Matrix& state_root() const { return given_root_; }

  // Stretches may work in coordinates of their own, in which the next four are.
  const Matrix& own_state_root() const { return state_root_; }
  const Matrix& own_transition() const { return transition_; }
  const Matrix& own_process_root() const { return process_root_; }
  Matrix own_weights(const Matrix& given) const {
    return form_ ? linalg::times(given, form_->basis) : given;
  }

  /// From the own state as variables to the given one.
  Matrix to_given(const Matrix& own) const {
    return form_ ? linalg::outer_products(own, form_->basis) : own;
  }

  const Matrix& sensor_root() const { return sensor_root_; }

  /// The channels of one sample as variables.
  Matrix channel_roots(const Readout& readout) const {
    Matrix out(states_ + sensor_root_.cols(), readout.channels());
    out << linalg::outer_products(state_root_, own_weights(readout.signal)),
        linalg::times(readout.sensor, sensor_root_).transpose();
    return out;
  }

  /// One sample, whose summaries are its independent channels. All samples have the same noises.
  SharedStretch sample(const Readout& readout) const {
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
    out->from_noise.bottomLeftCorner(sensor.cols(), count) =
        linalg::inner_products(sensor, out->mix);
    out->sensitivity = linalg::inner_products(combinations, combinations);
    out->rank = count;
    return out;
  }

  /// A step in which nothing is read.
  SharedStretch silence() const {
    return sample({Matrix(0, states_), Matrix(0, sensor_root_.rows())});
  }

  SharedStretch join(const SharedStretch& older, const SharedStretch& newer) const {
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

  /// The same stretch with no more summaries than the given ends need.
  SharedStretch focus(const SharedStretch& whole, Ends ends) const {
    Stretch same = *whole;
    same.older = whole;
    same.newer = nullptr;
    return summarise(std::move(same), ends);
  }

  /// Whether the samples leave the two ends independent, so that further ones would add nothing.
  bool separates_ends(const Stretch& stretch) const {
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

 private:
  // Combinations of the scaled channels. Those that depend on each other, to the precision that was
  // given, share the weight as in the dense solver: it is the shortest in standard deviations.
  Matrix independent_channels(const Readout& readout, const Vector& scales) const {
    const Index count = readout.channels();
    if (count < 2) return Matrix::Identity(count, count);
    const StridedMap signal = strided(readout.signal);
    const double error =
        std::pow(std::max(precision_, apparent_precision({&signal})) / kEpsilon, 2);
    const Matrix channels = channel_roots(readout) * scales.asDiagonal();
    const WhiteBasis basis = WhiteBasis::of(channels, error * Matrix::Identity(count, count));
    if (basis.rank() == count) return Matrix::Identity(count, count);
    Vector units = channels.colwise().norm();
    units = (units.array() > rounding_deviation(error)).select(units.cwiseInverse(), 0);
    const Matrix loadings = units.asDiagonal() * linalg::inner_products(channels, basis.roots);
    return units.asDiagonal() *
           WhiteBasis::of(loadings, Matrix::Identity(basis.rank(), basis.rank())).roots;
  }

  // A nearly singular P has lost the digits of its root, which a long silence finds again.
  void find_state_root(const ConstView& cov) {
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

  // A stretch's variables when it starts from the stationary state.
  Matrix roots(const Stretch& stretch) const {
    Matrix out(states_ + stretch.from_noise.rows(), stretch.from_state.cols());
    out << linalg::times(state_root_, stretch.from_state), stretch.from_noise;
    return out;
  }

  Matrix end_roots(const Matrix& all, Ends ends) const {
    Matrix out = Matrix::Zero(all.rows(), ends == Ends::both ? 2 * states_ : states_);
    if (ends != Ends::finish) out.topLeftCorner(states_, states_) = state_root_;
    if (ends != Ends::start) out.rightCols(states_) = all.rightCols(states_);
    return out;
  }

  // Replaces the summaries by white ones, and drops those that are uncorrelated with the ends.
  SharedStretch summarise(Stretch stretch, Ends ends) const {
    const Index given = stretch.sensitivity.cols();
    const Matrix all = roots(stretch);
    WhiteBasis basis = WhiteBasis::of(all.leftCols(given), stretch.sensitivity,
                                      stretch.from_state.leftCols(given));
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

  Index states_;
  const TriangularForm* form_;
  Matrix transition_;
  Matrix process_root_;
  Matrix sensor_root_;
  Matrix state_root_;
  Matrix given_root_;
  double precision_;  // of the sensor
};

/// Stretches of any length that repeat one sample, from those of 1, 2, 4, ... samples.
class Ladder {
 public:
  Ladder(const Stretches& stretches, SharedStretch sample)
      : stretches_(stretches), rungs_{std::move(sample)} {}

  const SharedStretch& sample() const { return rungs_.front(); }

  SharedStretch of_length(Index length) {
    SharedStretch whole;
    for (std::size_t level = 0; length > 0; ++level, length /= 2) {
      if (length % 2 == 1) whole = whole ? stretches_.join(rung(level), whole) : rung(level);
    }
    return whole;
  }

  /// A length that stands for an infinite window, and holds at least s numbers. It is
  /// kLongestWindow if the spectrum has a zero, for then the filters never die out.
  Index settled_length() {
    std::size_t level = 0;
    while (sample()->mix.rows() * rung(level)->length < stretches_.states()) ++level;
    while (rung(level)->length < kLongestWindow && !stretches_.separates_ends(*rung(level)))
      ++level;
    return rung(level)->length;
  }

 private:
  SharedStretch rung(std::size_t level) {
    while (rungs_.size() <= level) rungs_.push_back(stretches_.join(rungs_.back(), rungs_.back()));
    return rungs_[level];
  }

  const Stretches& stretches_;
  std::vector<SharedStretch> rungs_;
};

/// Lays stretches end to end, starting from the stationary state, over common unit noises.
class Chain {
 public:
  /// `noises` counts those of all the stretches to come.
  Chain(const Stretches& stretches, Index noises)
      : stretches_(stretches),
        state_(Matrix::Zero(stretches.states() + noises, stretches.states())),
        used_(stretches.states()) {
    state_.topRows(used_) = stretches.own_state_root();
  }

  Matrix state() const { return stretches_.to_given(state_); }

  /// The summaries of a stretch that starts now.
  Matrix summaries(const Stretch& stretch) const { return variables(stretch, 0, stretch.count()); }

  void pass(const Stretch& stretch) {
    state_ = variables(stretch, stretch.count(), state_.cols());
    used_ += stretch.from_noise.rows();
  }

 private:
  Matrix variables(const Stretch& stretch, Index first, Index count) const {
    Matrix out = linalg::times(state_, stretch.from_state.middleCols(first, count));
    out.middleRows(used_, stretch.from_noise.rows()) = stretch.from_noise.middleCols(first, count);
    return out;
  }

  const Stretches& stretches_;
  Matrix state_;
  Index used_;
};

}  // namespace gaussib::detail
