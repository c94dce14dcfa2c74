// Models of a Gaussian process, whose bottleneck is exact and needs no recording.
//
// In both kinds a hidden x is observed as z[t] = observation x[t] + ε, where ε is white with the
// covariance sensor_cov. An empty observation is the identity, and an empty sensor_cov is zero.
// Copies are cheap, and any number of threads may use one at once.
#pragma once

#include <complex>
#include <cstdint>
#include <memory>

#include "gaussib/batch.hpp"
#include "gaussib/horizon.hpp"

namespace gaussib {

// The library's own types.
class LinearModel;
class StationaryModel;

/// The steady-state Kalman filter, which holds all that the infinite past says of the future:
/// E[x[t] | z[t], z[t-1], ...] = estimate[t] = feedback estimate[t-1] + gain z[t].
struct Kalman {
  Matrix gain;          ///< states x channels
  Matrix feedback;      ///< states x states
  Matrix estimate_cov;  ///< The covariance of the estimate.
  Matrix error_cov;     ///< That of x less the estimate. The two add up to state_cov.
};

/// The stable linear system x[t+1] = transition x[t] + η, where η is white with the covariance
/// process_cov; or a batch of them, in which `problem` picks one.
class GAUSSIB_API StateSpace {
 public:
  /// One process in discrete time.
  StateSpace(const MatrixIn& transition, const MatrixIn& process_cov,
             const MatrixIn& observation = {}, const MatrixIn& sensor_cov = {});

  /// The exact samples, dt apart, of dx = drift x dt + noise of covariance diffusion_cov dt.
  static StateSpace from_sde(const MatrixIn& drift, const MatrixIn& diffusion_cov, double dt,
                             const MatrixIn& observation = {}, const MatrixIn& sensor_cov = {});

  /// Many processes. The batch axes of the arguments broadcast. Under Errors::nan, a process that
  /// is unstable or has a bad parameter gives NaN in every result.
  static StateSpace batch(const StackView& transition, const StackView& process_cov,
                          const StackView& observation = {}, const StackView& sensor_cov = {},
                          Errors errors = Errors::raise);

  /// The same in continuous time. `dt` holds 1 x 1 matrices.
  static StateSpace batch_from_sde(const StackView& drift, const StackView& diffusion_cov,
                                   const StackView& dt, const StackView& observation = {},
                                   const StackView& sensor_cov = {}, Errors errors = Errors::raise);

  /// The batch's axes; {} for one process.
  const Shape& shape() const;

  /// The entries of x.
  Index states() const;

  /// The entries of z.
  Index channels() const;

  /// The model in discrete time, as views that live as long as the process.
  ConstMatrixMap transition(Index problem = 0) const { return held(Part::a, problem).map(); }
  ConstMatrixMap process_cov(Index problem = 0) const { return held(Part::q, problem).map(); }
  ConstMatrixMap observation(Index problem = 0) const { return held(Part::c, problem).map(); }
  ConstMatrixMap sensor_cov(Index problem = 0) const { return held(Part::r, problem).map(); }

  /// The stationary covariance of x.
  ConstMatrixMap state_cov(Index problem = 0) const { return held(Part::p, problem).map(); }

  /// E[z[t+k] z[t]ᵀ] side by side, for k < lags.
  Matrix autocov(Index lags, Index problem = 0) const {
    Matrix blocks;
    write_autocov(lags, problem, blocks);
    return blocks;
  }

  /// The steady-state filter.
  Kalman kalman(Index problem = 0) const {
    Kalman filter;
    write_kalman(problem, filter.gain, filter.feedback, filter.estimate_cov, filter.error_cov);
    return filter;
  }

  /// The bottleneck between a past and a future, which has at most states() modes unless they
  /// overlap. A window of length kForever is cut where more would change nothing.
  Bottleneck bottleneck(const Horizon& horizon = {}, const Options& options = {}) const {
    require_one();
    return bottlenecks(horizon, options)[0];
  }

  /// The same for every process of a batch.
  Batch bottlenecks(const Horizon& horizon = {}, Options options = {}) const;

  /// A path of z, time x channels, from a standard random engine. It starts in the stationary
  /// state.
  template <class Engine>
  Matrix sample(Index length, Engine& engine, Index problem = 0) const {
    Matrix path;
    write_sample(length, detail::Noise(engine), problem, path);
    return path;
  }

  /// The checked matrices, as draw_paths takes them.
  const LinearModel& model() const { return *model_; }

 private:
  enum class Part : std::uint8_t { a, q, c, r, p };

  explicit StateSpace(std::shared_ptr<const LinearModel> model);
  Index checked(Index problem) const;
  void require_one() const;
  detail::Held held(Part part, Index problem) const;
  void write_autocov(Index lags, Index problem, detail::MatrixOut out) const;
  void write_kalman(Index problem, detail::MatrixOut gain, detail::MatrixOut feedback,
                    detail::MatrixOut estimate_cov, detail::MatrixOut error_cov) const;
  void write_sample(Index length, detail::Noise noise, Index problem, detail::MatrixOut out) const;

  std::shared_ptr<const LinearModel> model_;
};

/// Standard normal numbers from a standard random engine, which must outlive the result.
template <class Engine>
detail::Noise normals_from(Engine& engine) {
  return detail::Noise(engine);
}

/// A path of every process of a batch, far quicker for short ones than `sample` of each:
/// draw_paths(batch.model(), length, normals_from(engine), out). `out` takes a column-major matrix
/// of channels x length for each.
GAUSSIB_API void draw_paths(const LinearModel& model, Index length, detail::Noise normals,
                            double* out);

/// What is measured of an oscillator: both its position and its velocity, or the first alone.
enum class Observe : std::uint8_t { state, position };

/// x″ + 2 damping frequency x′ + frequency² x = white noise, with Var x = 1, sampled dt apart. The
/// state is (x, x′), and each channel has sensor noise of the variance sensor_var.
GAUSSIB_API StateSpace oscillator(double damping, double dt, double frequency = 1,
                                  Observe observe = Observe::state, double sensor_var = 0);

/// A batch of them. Each number is an array of 1 x 1 matrices.
GAUSSIB_API StateSpace oscillators(const StackView& damping, const StackView& dt,
                                   const StackView& frequency, Observe observe,
                                   const StackView& sensor_var);

/// The process whose autocovariance is variance exp(-|t| / timescale), sampled dt apart.
GAUSSIB_API StateSpace ornstein_uhlenbeck(double timescale, double dt, double variance = 1,
                                          double sensor_var = 0);

/// A batch of them. Each number is an array of 1 x 1 matrices.
GAUSSIB_API StateSpace ornstein_uhlenbecks(const StackView& timescale, const StackView& dt,
                                           const StackView& variance, const StackView& sensor_var);

/// s[t] = A₁ s[t-1] + ... + Aₚ s[t-p] + noise, with coefficients = [A₁ ... Aₚ]. The state is the
/// last p values, newest first.
GAUSSIB_API StateSpace autoregression(const MatrixIn& coefficients, const MatrixIn& noise_cov,
                                      const MatrixIn& sensor_cov = {});

/// A batch of them.
GAUSSIB_API StateSpace autoregressions(const StackView& coefficients, const StackView& noise_cov,
                                       const StackView& sensor_cov, Errors errors = Errors::raise);

/// A stationary x that is known by its autocovariance or its spectrum.
class GAUSSIB_API Stationary {
 public:
  /// `autocov` holds E[x[t+k] x[t]ᵀ] for k = 0, 1, ... side by side. `precision` is the relative
  /// error of its entries, if that is larger than their type's.
  explicit Stationary(const MatrixIn& autocov, const MatrixIn& observation = {},
                      const MatrixIn& sensor_cov = {}, double precision = kEpsilon);

  /// `spectrum`, real or complex, holds S(f) = Σ E[x[t+k] x[t]ᵀ] exp(-2πi f k) side by side, at
  /// equal steps of f from 0 to ½ inclusive. It gives as many lags as it has frequencies.
  template <class Densities>
  static Stationary from_spectrum(const Eigen::MatrixBase<Densities>& spectrum,
                                  const MatrixIn& observation = {}, const MatrixIn& sensor_cov = {},
                                  double precision = kEpsilon) {
    return from_parts(spectrum.real(), spectrum.imag(), observation, sensor_cov, precision);
  }

  /// Fractional Gaussian noise, whose autocovariance is known at every lag. 0 < hurst < 1.
  static Stationary fractional_noise(double hurst, double variance = 1, double sensor_var = 0);

  /// How many lags are known, or kForever.
  Index lags() const;

  /// The entries of z.
  Index channels() const;

  /// The sensor, as views that live as long as the process.
  ConstMatrixMap observation() const { return held_observation().map(); }
  ConstMatrixMap sensor_cov() const { return held_sensor_cov().map(); }

  /// E[z[t+k] z[t]ᵀ] side by side, for k < lags.
  Matrix autocov(Index lags) const {
    Matrix blocks;
    write_autocov(lags, blocks);
    return blocks;
  }

  /// The bottleneck between a finite past and future, within the lags that are known. With
  /// Options::modes, the stacked covariances are formed only if they are small or nearly singular.
  Bottleneck bottleneck(const Horizon& horizon = {}, const Options& options = {}) const {
    return bottlenecks(horizon, options)[0];
  }

  /// The same as a batch of shape {}.
  Batch bottlenecks(const Horizon& horizon = {}, Options options = {}) const;

  /// The autoregression that has the autocovariance of z at lags 0 to `order`.
  StateSpace autoregression(Index order) const;

  /// A path of z, time x channels, from a standard random engine. It has the right covariance at
  /// every lag that is known.
  template <class Engine>
  Matrix sample(Index length, Engine& engine) const {
    Matrix path;
    write_sample(length, detail::Noise(engine), path);
    return path;
  }

  /// For the library's own use.
  const StationaryModel& model() const { return *model_; }

 private:
  explicit Stationary(std::shared_ptr<const StationaryModel> model);
  static Stationary from_parts(const MatrixIn& real, const MatrixIn& imaginary,
                               const MatrixIn& observation, const MatrixIn& sensor_cov,
                               double precision);
  detail::Held held_observation() const;
  detail::Held held_sensor_cov() const;
  void write_autocov(Index lags, detail::MatrixOut out) const;
  void write_sample(Index length, detail::Noise noise, detail::MatrixOut out) const;

  std::shared_ptr<const StationaryModel> model_;
};

namespace detail {
GAUSSIB_API void write_root(const MatrixView& cov, const char* name, double precision,
                            MatrixOut root);
}

/// A root of a covariance that may be singular, with a column for each independent variable:
/// cov = root rootᵀ. So root times unit noise has that covariance. Errors call it by `name`.
inline Matrix covariance_root(const MatrixIn& cov, const char* name = "cov",
                              double precision = kEpsilon) {
  Matrix root;
  detail::write_root(cov, name, precision, root);
  return root;
}

}  // namespace gaussib
