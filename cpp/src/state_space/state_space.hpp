// Linear Gaussian processes with a hidden state, one or a batch of them.
#pragma once

#include <memory>
#include <utility>

#include "state_space/kalman.hpp"
#include "state_space/sampling.hpp"

namespace gaussib {

/// x[t+1] = transition x[t] + η, observed as z[t] = observation x[t] + ε, where η and ε are white
/// with the covariances process_cov and sensor_cov. An empty observation is the identity, and an
/// empty sensor_cov is zero. Copies are cheap.
class StateSpace {
 public:
  StateSpace(const ConstView& transition, const ConstView& process_cov,
             const ConstView& observation = Matrix(), const ConstView& sensor_cov = Matrix());

  /// The batch axes of the arguments broadcast. Under Errors::nan, a process that is unstable or
  /// has a bad parameter gives NaN in every result.
  static StateSpace batch(const StackView& transition, const StackView& process_cov,
                          const StackView& observation = {}, const StackView& sensor_cov = {},
                          Errors errors = Errors::raise);

  /// The exact samples, dt apart, of dx = drift x dt + noise of covariance diffusion_cov dt.
  static StateSpace from_sde(const ConstView& drift, const ConstView& diffusion_cov, double dt,
                             const ConstView& observation = Matrix(),
                             const ConstView& sensor_cov = Matrix());

  /// `dt` holds 1 x 1 matrices.
  static StateSpace batch_from_sde(const StackView& drift, const StackView& diffusion_cov,
                                   const StackView& dt, const StackView& observation = {},
                                   const StackView& sensor_cov = {}, Errors errors = Errors::raise);

  const LinearModel& model() const { return *model_; }
  const Shape& shape() const { return model_->shape; }
  Index states() const { return model_->states; }
  Index channels() const { return model_->sensor.channels(); }

  ConstMatrixMap transition(Index problem = 0) const;
  ConstMatrixMap process_cov(Index problem = 0) const;
  ConstMatrixMap observation(Index problem = 0) const;
  ConstMatrixMap sensor_cov(Index problem = 0) const;

  /// The stationary covariance of x.
  ConstMatrixMap state_cov(Index problem = 0) const { return model_->state_cov[checked(problem)]; }

  /// E[z[t+k] z[t]ᵀ] side by side, for k < lags.
  Matrix autocov(Index lags, Index problem = 0) const;

  Kalman kalman(Index problem = 0) const { return kalman_filter(*model_, checked(problem)); }

  /// Every problem of the batch. A window of length kForever is cut where more would change
  /// nothing.
  Batch bottlenecks(const Horizon& horizon = {}, Options options = {}) const;

  Bottleneck bottleneck(const Horizon& horizon = {}, const Options& options = {}) const;

  /// A path of z, time x channels, from a standard random engine.
  template <class Engine>
  Matrix sample(Index length, Engine& engine, Index problem = 0) const {
    Matrix path = empty_path(channels(), length);
    draw_path(*model_, checked(problem), normals_from(engine),
              MatrixMap(path.data(), channels(), length));
    return path.transpose();
  }

 private:
  explicit StateSpace(std::shared_ptr<const LinearModel> model) : model_(std::move(model)) {}

  Index checked(Index problem) const;

  std::shared_ptr<const LinearModel> model_;
};

}  // namespace gaussib
