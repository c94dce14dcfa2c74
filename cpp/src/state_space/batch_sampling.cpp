#include "state_space/batch_sampling.hpp"

#include <array>

namespace gaussib::detail {

class StepwisePaths {
 public:
  static bool suits(const LinearModel& model, Index length);

  StepwisePaths(const LinearModel& model, const Normals& normals);

  /// False, with nothing drawn, if a covariance has lost digits that its root needs.
  bool draw(Index problem, MatrixMap out);

 private:
  struct Root {
    std::array<double, kFewStates * kFewStates> entries{};
    Index rank = 0;

    bool take(const ConstMatrixMap& cov);
  };

  // out = matrix state + root noise, and `noise` moves on.
  static void advance(const double* matrix, const double* state, Index cols, const Root& root,
                      const double*& noise, double* out, Index rows);

  // Normal numbers are drawn for many problems at once.
  const double* take(Index count, Index problem);

  const LinearModel& model_;
  const Normals& normals_;
  Root start_;
  Root process_;
  Root sensor_;
  Matrix drawn_;
  Index used_ = 0;
};

bool StepwisePaths::suits(const LinearModel& model, Index length) {
  const Index size = std::max(model.states, model.sensor.channels());
  return count_of(model.shape) > 1 && size <= kFewStates && length <= 1000 / (size + 2);
}

StepwisePaths::StepwisePaths(const LinearModel& model, const Normals& normals)
    : model_(model), normals_(normals) {}

bool StepwisePaths::draw(Index problem, MatrixMap out) {
  if (model_.failed(problem) || model_.triangular_form(problem) != nullptr ||
      !start_.take(model_.state_cov[problem]) || !process_.take(model_.process_cov[problem]) ||
      !sensor_.take(model_.sensor.cov[problem])) {
    return false;
  }
  const Index s = model_.states;
  const Index d = out.rows();
  const double* transition = model_.transition.data(problem);
  const double* observation = model_.sensor.observation.data(problem);
  const double* noise = take(start_.rank + out.cols() * (process_.rank + sensor_.rank), problem);
  std::array<double, 2 * kFewStates> room{};
  double* state = room.data();
  double* next = state + kFewStates;
  advance(nullptr, nullptr, 0, start_, noise, state, s);
  for (Index t = 0; t < out.cols(); ++t) {
    advance(transition, state, s, process_, noise, next, s);
    std::swap(state, next);
    advance(observation, state, s, sensor_, noise, &out(0, t), d);
  }
  return true;
}

bool StepwisePaths::Root::take(const ConstMatrixMap& cov) {
  std::array<Index, kFewStates> order{};
  rank = write_clear_root(cov, order.data(), MatrixMap(entries.data(), cov.rows(), cov.rows()));
  return rank == (cov.diagonal().array() != 0).count();
}

void StepwisePaths::advance(const double* matrix, const double* state, Index cols, const Root& root,
                            const double*& noise, double* out, Index rows) {
  const double* weights = root.entries.data();
  for (Index i = 0; i < rows; ++i) {
    double sum = 0;
    for (Index j = 0; j < root.rank; ++j) sum += weights[i + j * rows] * noise[j];
    for (Index j = 0; j < cols; ++j) sum += matrix[i + j * rows] * state[j];
    out[i] = sum;
  }
  noise += root.rank;
}

const double* StepwisePaths::take(Index count, Index problem) {
  if (used_ + count > drawn_.size()) {
    drawn_ = normals_(count, std::min(count_of(model_.shape) - problem, 8192 / count + 1));
    used_ = 0;
  }
  used_ += count;
  return drawn_.data() + used_ - count;
}

}  // namespace gaussib::detail

namespace gaussib {

void draw_paths(const LinearModel& model, Index length, detail::Noise normals, double* out) {
  if (length < 0) refuse("length must be at least 0; found ", length);
  draw_paths(model, length, as_normals(normals), out);
}

void draw_paths(const LinearModel& model, Index length, const Normals& normals, double* out) {
  const Index d = model.sensor.channels();
  const bool is_short = detail::StepwisePaths::suits(model, length);
  detail::StepwisePaths stepwise(model, normals);
  for (Index problem = 0; problem < count_of(model.shape); ++problem) {
    const MatrixMap path(out + problem * d * length, d, length);
    if (!is_short || !stepwise.draw(problem, path)) draw_path(model, problem, normals, path);
    if (problem % 64 == 63) check_interrupt();
  }
}

}  // namespace gaussib
