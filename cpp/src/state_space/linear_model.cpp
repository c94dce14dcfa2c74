#include "state_space/linear_model.hpp"

namespace gaussib {

Index write_clear_root(const ConstView& cov, Index* order, View root) {
  const Index n = cov.rows();
  Scratch factor(n, n);
  factor = cov;
  std::iota(order, order + n, Index{0});
  const Index rank = linalg::pivoted_cholesky(factor, order, kClearShare);
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < n; ++i) root(order[i], j) = j <= i && j < rank ? factor(i, j) : 0;
  }
  return rank;
}

std::optional<Matrix> clear_root(const ConstView& cov) {
  std::vector<Index> order(static_cast<std::size_t>(cov.rows()));
  Matrix root(cov.rows(), cov.rows());
  if (write_clear_root(cov, order.data(), root) < cov.rows()) return std::nullopt;
  return root;
}

LinearModel::LinearModel(const StackView& matrix, const StackView& noise, const StackView* step,
                         const StackView& observation, const StackView& sensor_cov, Errors policy)
    : errors(policy),
      shape(common_shape({&matrix, &noise, step, &observation, &sensor_cov})),
      states(square_size(matrix, step != nullptr ? "drift" : "transition")),
      precision(std::max(precision_of(noise), precision_of(sensor_cov))),
      sensor(observation, sensor_cov, states, shape, errors) {
  const bool continuous = step != nullptr;
  matrices_ = finite_stack(matrix, shape, continuous ? "drift" : "transition", errors);
  noises_ =
      covariance_stack(noise, shape, states, continuous ? "diffusion_cov" : "process_cov", errors);
  if (continuous) steps_ = positive_stack(*step, shape, "dt", errors);
  require_memory(3 * volume(shape) * static_cast<double>(states * states), "the batch of processes",
                 "make it in parts");
  Buffer<bool> is_skewed(count_of(shape));
  write_all({states, matrices_, noises_, continuous ? &steps_ : nullptr, make_room(transition),
             make_room(process_cov), make_room(state_cov), is_skewed.data()});
}

const detail::TriangularForm* LinearModel::triangular_form(Index problem) const {
  const auto found = forms_.find(problem);
  return found == forms_.end() ? nullptr : &found->second;
}

Matrix LinearModel::process_root(Index problem) const {
  if (steps_.count() == 0) return covariance_root(noises_[problem], "process_cov", precision);
  if (auto root = clear_root(process_cov[problem])) return *root;
  return detail::step_noise_root(matrices_[problem],
                                 covariance_root(noises_[problem], "diffusion_cov", precision),
                                 *steps_.data(problem));
}

Matrix LinearModel::sensor_root(Index problem) const {
  return covariance_root(sensor.cov[problem], "sensor_cov", precision);
}

LaggedMoments LinearModel::moments(Index problem) const {
  const auto hidden = [this, problem](const Matrix& a, const Matrix& b, Index first, Index count) {
    Matrix out(a.rows(), count * b.rows());
    const auto follow = [&](const ConstView& step, const ConstView& cov, const Matrix& rows,
                            const Matrix& columns) {
      linalg::for_orbit(step, linalg::outer_products(cov, columns), first, count,
                        [&](Index k, const ConstView& blocks) {
                          linalg::multiply(rows, linalg::Op::plain, blocks, linalg::Op::plain,
                                           out.middleCols(k * b.rows(), blocks.cols()));
                        });
    };
    if (const auto* form = triangular_form(problem)) {
      follow(form->transition, form->state_cov, linalg::times(a, form->basis),
             linalg::times(b, form->basis));
    } else {
      follow(transition[problem], state_cov[problem], a, b);
    }
    return out;
  };
  return {hidden, sensor.observation[problem], sensor.cov[problem]};
}

Index LinearModel::square_size(const StackView& view, const char* name) {
  if (view.rows != view.cols || view.rows == 0) {
    refuse(name, " must be square and not empty; found ", view.rows, " x ", view.cols);
  }
  require_memory(16 * std::pow(static_cast<double>(view.rows), 2), name, "use fewer states");
  return view.rows;
}

double* LinearModel::make_room(Stack& stack) const {
  stack = Stack(StackView::packed<double>(nullptr, states, states, shape), shape);
  return count_of(shape) > 0 ? stack.data(0) : nullptr;
}

void LinearModel::write_all(const DynamicsJob& job) {
  const Index count = count_of(shape);
  const bool in_lanes = suits_lanes(states, count);
  const auto write =
      in_lanes ? GAUSSIB_DISPATCH(write_dynamics_in_lanes) : baseline::write_dynamics<double, 0>;
  const Index chunk =
      round_up(chunk_size(3 * std::pow(static_cast<double>(states), 3)), simd::kMaxWidth);
  std::mutex mutex;
  parallel_for(count, chunk, 0, [&](Index begin, Index end) {
    Buffer<> work(baseline::dynamics_work(states) * (in_lanes ? simd::kMaxWidth : 1));
    write(job, begin, end, work.data());
    for (Index problem = begin; problem < end; ++problem) {
      if (job.is_skewed[problem]) {
        settle_in_triangular_form(problem, mutex);
      } else {
        check(problem, transition[problem]);
      }
    }
  });
}

void LinearModel::settle_in_triangular_form(Index problem, std::mutex& mutex) {
  auto form = detail::TriangularForm::of(transition[problem], process_root(problem));
  if (!form) {
    check(problem, transition[problem]);
    return;
  }
  const Matrix cov =
      linalg::outer_products(linalg::times(form->basis, form->state_cov), form->basis);
  MatrixMap(state_cov.data(problem), states, states) = 0.5 * (cov + cov.transpose());
  check(problem, form->transition);
  if (failed(problem)) return;
  const std::scoped_lock lock(mutex);
  forms_.emplace(problem, std::move(*form));
}

void LinearModel::check(Index problem, const ConstView& step) {
  const bool tolerates = errors == Errors::nan;
  MatrixMap cov(state_cov.data(problem), states, states);
  if (tolerates && (failed(problem) ||
                    std::isnan(*sensor.observation.data(problem) + *sensor.cov.data(problem)))) {
    cov.setConstant(kNaN);
    return;
  }
  try {
    if (failed(problem)) refuse_unstable(step);
    require_in_range(sensor.observation[problem], cov.diagonal(), "observation");
  } catch (const std::invalid_argument& error) {
    if (!tolerates) refuse(problem_label(shape, problem), error.what());
    cov.setConstant(kNaN);
  }
}

void LinearModel::refuse_unstable(const ConstView& step) const {
  refuse(steps_.count() > 0
             ? "every eigenvalue of drift must have a negative real part; the transition over dt"
             : "transition",
         " has spectral radius ", linalg::spectral_radius(step),
         ", but a stationary process with finite variances needs less than 1, by more than "
         "rounding");
}

}  // namespace gaussib
