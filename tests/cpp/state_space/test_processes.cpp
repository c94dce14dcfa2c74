// Processes through the C++ interface, against known answers and against each other.
#include <array>
#include <random>

#include "check.hpp"
#include "gaussib/processes.hpp"
#include "linalg/lyapunov.hpp"
#include "linalg/noise.hpp"

using namespace gaussib;

namespace {

Matrix number(double value) { return Matrix::Constant(1, 1, value); }

void known_answers() {
  CHECK_NEAR(oscillator(0.5, 1).bottleneck().eigenvalues(),
             Eigen::Vector2d(0.1363044673, 0.8433067231), 1e-10);
  CHECK_NEAR(oscillator(0.5, 1e-5).bottleneck().eigenvalues()[0], 1.666666667e-16, 1e-24);
  const StateSpace sensor = oscillator(0.25, 0.2, 1, Observe::position, 0.25);
  CHECK_NEAR(sensor.bottleneck({kForever, 10}).correlations(),
             Eigen::Vector2d(0.8764736, 0.5365578), 1e-7);
  const Kalman kalman = sensor.kalman();
  CHECK_NEAR(kalman.estimate_cov + kalman.error_cov, Matrix::Identity(2, 2), 1e-12);
  CHECK_NEAR(autoregression(number(0.9), number(1)).bottleneck().information(), 1.197964, 1e-6);
  CHECK_NEAR(StateSpace::from_sde(number(-0.5), number(1), 2).autocov(3),
             ornstein_uhlenbeck(2, 2).autocov(3), 1e-14);
}

void lyapunov() {
  const Matrix shear = (Matrix(2, 2) << 0.5, 1, 0, 0.5).finished();
  const Matrix expected = (Matrix(2, 2) << 116, 24, 24, 36).finished() / 27;
  CHECK_NEAR(StateSpace(shear, Matrix::Identity(2, 2)).state_cov(), expected, 1e-14);
  // Four poles at r give the variance (1 + 9r² + 9r⁴ + r⁶) / (1 - r²)⁷.
  constexpr double kPole = 127.0 / 128;
  constexpr double kSquare = kPole * kPole;
  const Eigen::RowVector4d smooth(4 * kPole, -6 * kSquare, 4 * kPole * kSquare, -kSquare * kSquare);
  CHECK_NEAR(autoregression(smooth, number(std::pow(1 - kSquare, 7))).autocov(1)(0),
             1 + kSquare * (9 + kSquare * (9 + kSquare)), 1e-4);
  CHECK_REFUSES(StateSpace(number(1.1), number(1)), "spectral radius 1.1");
}

void both_kinds_agree() {
  Matrix transition(15, 15);
  Matrix observation(2, 15);
  linalg::fill_with_noise(transition);
  linalg::fill_with_noise(observation, 2);
  transition *= 0.95 / linalg::spectral_radius(transition);
  const StateSpace model(transition, Matrix::Identity(15, 15), observation, Matrix::Identity(2, 2));
  const Stationary process(model.autocov(300));
  Options three;
  three.modes = 3;
  for (const Horizon& horizon : {Horizon{100, 77, 2}, Horizon{3, 90, 1}, Horizon{9, 5, -20},
                                 Horizon{70, 70, 1, Predicted::channel(1)}}) {
    const Bottleneck exact = model.bottleneck(horizon, three);
    const Bottleneck iterated = process.bottleneck(horizon, three);
    CHECK_NEAR(iterated.eigenvalues(), exact.eigenvalues(), 1e-11);
    CHECK_NEAR(iterated.vectors(), exact.vectors(), 1e-8);
    CHECK_NEAR(iterated.patterns(), exact.patterns(), 1e-7);
    CHECK_NEAR(iterated.information(), exact.information(), 1e-10);
  }
  CHECK_NEAR(process.autoregression(4).autocov(5), model.autocov(5), 1e-9);
  CHECK(std::isinf(model.bottleneck({4, 4, -1}).information()));
  CHECK_REFUSES(process.bottleneck({200, 200}), "too short");
}

void spectra_and_samples() {
  const Eigen::MatrixXcd spectrum = Eigen::RowVector3cd(4, 2, 0);  // of n[t] + n[t-1]
  const Stationary sum = Stationary::from_spectrum(spectrum);
  CHECK_NEAR(sum.autocov(3), Eigen::RowVector3d(2, 1, 0), 1e-14);
  std::mt19937_64 engine(1);  // NOLINT(bugprone-random-generator-seed)
  constexpr Index kLength = 20000;
  CHECK_NEAR(sum.sample(kLength, engine).squaredNorm() / kLength, 2.0, 0.15);
  CHECK_NEAR(Stationary::fractional_noise(0.6).sample(kLength, engine).squaredNorm() / kLength, 1.0,
             0.1);
  CHECK_NEAR(oscillator(1, 1).sample(kLength, engine).squaredNorm() / kLength, 2.0, 0.15);
}

void batches() {
  const std::array<double, 5> damping = {0.1, 0.3, 1, 2, 5};
  const double one = 1;
  const double zero = 0;
  const StackView unit = StackView::packed(&one, 1, 1, {});
  const StateSpace family = oscillators(StackView::packed(damping.data(), 1, 1, {5}), unit, unit,
                                        Observe::state, StackView::packed(&zero, 1, 1, {}));
  const Batch solved = family.bottlenecks({2, 2});
  CHECK_NEAR(solved[3].vectors(), oscillator(2, 1).bottleneck({2, 2}).vectors(), 1e-12);
  std::array<Score, 25> scores{};
  transfer(solved, solved, 2, scores.data());
  CHECK_NEAR(scores[6].efficiency, 1.0, 1e-10);
  CHECK(scores[4].efficiency < 0.99);
  CHECK_REFUSES(family.bottleneck(), "bottlenecks()");
  std::mt19937_64 engine(1);  // NOLINT(bugprone-random-generator-seed)
  Matrix paths(2, 5 * 4000);
  draw_paths(family.model(), 4000, normals_from(engine), paths.data());
  CHECK_NEAR(paths.squaredNorm() / static_cast<double>(paths.size()), 1.0, 0.1);

  const StateSpace noisy =
      oscillators(StackView::packed(damping.data(), 1, 1, {5}), unit, unit, Observe::state, unit);
  for (const Horizon& horizon :
       {Horizon{}, Horizon{24, 24, 3}, Horizon{1, 9, 1, Predicted::channel(1)}}) {
    CHECK_NEAR(noisy.bottlenecks(horizon)[3].vectors(),
               oscillator(2, 1, 1, Observe::state, 1).bottleneck(horizon).vectors(), 1e-9);
  }
}

void hard_inputs() {
  const Matrix transition = (Matrix(2, 2) << 0.9, 0.2, -0.3, 0.8).finished();
  const Matrix noise = Matrix::Identity(2, 2);
  const Matrix mixing = (Matrix(4, 2) << 1e-13, 0, 0, 1e6, 0, 1e6, 0, 0).finished();
  const StateSpace plain(transition, noise, noise, noise);
  const StateSpace mixed(transition, noise, mixing, mixing * mixing.transpose());
  const Bottleneck expected = plain.bottleneck({6, 6});
  for (const Bottleneck& ib :
       {mixed.bottleneck({6, 6}), Stationary(mixed.autocov(12)).bottleneck({6, 6})}) {
    CHECK_NEAR(ib.eigenvalues().head(2), expected.eigenvalues(), 1e-12);
    const Matrix newest = ib.vectors().topLeftCorner(2, 4);
    CHECK_NEAR(newest * mixing, expected.vectors().leftCols(2), 1e-10);
    CHECK_NEAR(1e6 * newest.col(1), 1e6 * newest.col(2), 1e-12);
  }

  const Eigen::Matrix<double, 2, 2, Eigen::RowMajor> by_rows = transition;
  CHECK_NEAR(StateSpace(by_rows, noise).state_cov(), plain.state_cov(), 1e-14);

  const std::array<double, 3> poles = {0.5, 1.5, 0.9};
  const StackView transitions = StackView::packed(poles.data(), 1, 1, {3});
  const Matrix one = number(1);
  CHECK_REFUSES(StateSpace::batch(transitions, StackView::of(one)), "problem 1");
  const Batch solved =
      StateSpace::batch(transitions, StackView::of(one), {}, {}, Errors::nan).bottlenecks();
  CHECK(std::isnan(solved[1].information()));
  CHECK_NEAR(solved[2].information(), 1.197964, 1e-6);
}

}  // namespace

int main() {
  known_answers();
  lyapunov();
  both_kinds_agree();
  spectra_and_samples();
  batches();
  hard_inputs();
  return check::report();
}
