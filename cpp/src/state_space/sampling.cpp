#include "state_space/sampling.hpp"

namespace gaussib {

Normals as_normals(detail::Noise noise) {
  return [noise](Index rows, Index cols) {
    Matrix out = Matrix::Zero(rows, cols);
    noise.add_to(out.data(), out.size());
    return out;
  };
}

Matrix empty_path(Index channels, Index length) {
  if (length < 0) refuse("length must be at least 0; found ", length);
  require_memory(2 * static_cast<double>(channels) * static_cast<double>(length), "the sample",
                 "draw a shorter one");
  return {channels, length};
}

}  // namespace gaussib

namespace gaussib::detail {

/// A run of samples from the state before it and its unit noises e: the samples are
/// seen [state; e], and the state after it is carry state + inlet e.
struct SampleRun {
  Matrix carry;
  Matrix inlet;
  Matrix seen;

  SampleRun twice() const;
};

SampleRun SampleRun::twice() const {
  using linalg::times;
  const Index s = carry.rows();
  const Index rows = seen.rows();
  const Index noises = inlet.cols();
  SampleRun both{times(carry, carry), Matrix(s, 2 * noises), Matrix(2 * rows, s + 2 * noises)};
  both.inlet << times(carry, inlet), inlet;
  both.seen << seen, Matrix::Zero(rows, noises), times(seen.leftCols(s), carry),
      times(seen.leftCols(s), inlet), seen.rightCols(noises);
  return both;
}

}  // namespace gaussib::detail

namespace gaussib {

void draw_path(const LinearModel& model, Index problem, const Normals& normals, MatrixMap out) {
  using linalg::Op;
  using linalg::times;
  if (model.failed(problem)) {
    out.setConstant(kNaN);
    return;
  }
  const Index s = model.states;
  const Index d = out.rows();
  const detail::SpanReducer reducer(model, problem);
  const Matrix& process = reducer.own_process_root();
  const Matrix& sensor = reducer.sensor_root();
  const Matrix observation = reducer.own_weights(model.sensor.observation[problem]);
  const Index noises = process.cols() + sensor.cols();
  detail::SampleRun run{reducer.own_transition(), Matrix::Zero(s, noises), Matrix(d, s + noises)};
  run.inlet.leftCols(process.cols()) = process;
  run.seen << times(observation, run.carry), times(observation, process), sensor;
  Index steps = 1;
  for (; steps * steps * d * (noises + 1) < 4 * s * s + 200 && out.cols() > steps * (s + 64);
       steps *= 2) {
    run = run.twice();
  }

  const auto dot = GAUSSIB_DISPATCH(dot);
  const Matrix rows = run.carry.transpose();
  const Index piece = steps * std::max<Index>(16384 / (steps * (noises + d) + s), 64);
  Vector last = linalg::inner_products(reducer.own_state_root(), normals(s, 1));
  for (Index first = 0; first < out.cols(); first += piece) {
    const Index length = std::min(piece, out.cols() - first);
    const Index count = (length + steps - 1) / steps;
    Matrix drawn = normals(noises, length);
    drawn.conservativeResize(noises, count * steps);
    drawn.rightCols(count * steps - length).setZero();
    const ConstMatrixMap noise(drawn.data(), noises * steps, count);
    Matrix states(s, count + 1);
    states.col(0) = last;
    linalg::multiply(run.inlet, Op::plain, noise, Op::plain, states.rightCols(count));
    for (Index t = 0; t < count; ++t) {
      for (Index i = 0; i < s; ++i) states(i, t + 1) += dot(rows.col(i).data(), &states(0, t), s);
    }
    last = states.col(count);
    Matrix samples = times(run.seen.leftCols(s), states.leftCols(count));
    linalg::multiply(run.seen.rightCols(noise.rows()), Op::plain, noise, Op::plain, samples, 1, 1);
    std::copy_n(samples.data(), d * length, &out(0, first));
    check_interrupt();
  }
}

}  // namespace gaussib
