// Random numbers for sample paths, and the paths of state-space processes.
#pragma once

#include <algorithm>
#include <functional>
#include <random>

#include "gaussib/processes/stretch.hpp"

namespace gaussib {

/// Returns rows x cols independent standard normal numbers.
using Normals = std::function<Matrix(Index rows, Index cols)>;

/// Draws from a standard random engine, which must outlive the result.
template <class Engine>
Normals normals_from(Engine& engine) {
  return [&engine](Index rows, Index cols) {
    std::normal_distribution<double> normal;
    Matrix out(rows, cols);
    for (double& entry : out.reshaped()) entry = normal(engine);
    return out;
  };
}

/// Room for a path, channels x length.
inline Matrix empty_path(Index channels, Index length) {
  if (length < 0) refuse("length must be at least 0; found ", length);
  require_memory(2 * static_cast<double>(channels) * static_cast<double>(length), "the sample",
                 "draw a shorter one");
  return {channels, length};
}

/// Fills `out`, channels x length, with a path that starts in the stationary state.
inline void draw_path(const LinearModel& model, Index problem, const Normals& normals, View out) {
  using linalg::times;
  constexpr Index kPiece = 4096;
  const lapack::SerialBlas serial;
  const Index n = model.states;
  const auto dot = GAUSSIB_DISPATCH(dot);
  const Matrix rows = model.transition[problem].transpose();
  const Matrix process = model.process_root(problem);
  const Matrix sensor = model.sensor_root(problem);
  Vector last =
      linalg::inner_products(detail::Stretches(model, problem).state_root(), normals(n, 1));
  for (Index first = 0; first < out.cols(); first += kPiece) {
    const Index count = std::min(kPiece, out.cols() - first);
    const Matrix noise = normals(process.cols() + sensor.cols(), count);
    Matrix states = times(process, noise.topRows(process.cols()));
    const double* before = last.data();
    for (Index t = 0; t < count; before = &states(0, t++)) {
      for (Index i = 0; i < n; ++i) states(i, t) += dot(rows.col(i).data(), before, n);
    }
    last = states.col(count - 1);
    out.middleCols(first, count) = times(model.sensor.observation[problem], states) +
                                   times(sensor, noise.bottomRows(sensor.cols()));
    check_interrupt();
  }
}

}  // namespace gaussib
