// Uses each part of the public interface, and prints what it gets. The inputs are exact, so the
// text must be the same however this file is compiled.
#include <Eigen/Dense>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <gaussib/gaussib.hpp>
#include <gaussib/lapack.hpp>
#include <sstream>

using namespace gaussib;

namespace {

/// Built from bits, since -ffast-math knows no such numbers.
double from_bits(std::uint64_t bits) {
  const volatile std::uint64_t hidden = bits;
  const std::uint64_t read = hidden;
  double value = 0;
  std::memcpy(&value, &read, sizeof value);
  return value;
}

const double kInfinite = from_bits(0x7FF0000000000000);
const double kGap = from_bits(0x7FF8000000000000);

/// Whole numbers from -8 to 7, whose sums and products are exact.
Matrix counts(Index rows, Index cols, std::uint32_t seed) {
  Matrix out(rows, cols);
  for (Index i = 0; i < out.size(); ++i) {
    seed = seed * 1664525 + 1013904223;
    out(i) = static_cast<int>(seed >> 28) - 8;
  }
  return out;
}

void show(const char* name, const Matrix& values) {
  std::printf("%s:", name);
  for (Index i = 0; i < values.size() && i < 6; ++i) std::printf(" %.7g", values(i));
  std::printf("\n");
}

void show(const char* name, double value) { std::printf("%s: %.7g\n", name, value); }

void inner_loop() {
  const Eigen::Matrix2d one = Eigen::Matrix2d::Identity();
  const Eigen::Matrix2d cross = Eigen::Vector2d(0.875, 0.5).asDiagonal();
  const auto ib = solve(one, one, cross);
  show("information", ib.information());
  show("curve", ib.curve(Axis::rate, Eigen::Vector4d(0.25, 0.5, 1, 3)).relevance);
  show("floats", solve(one.cast<float>(), one.cast<float>(), cross.cast<float>()).correlations());

  Status infinite;
  show("failed", solve(one, one, Eigen::Matrix2d::Constant(kInfinite), &infinite).information());
  std::puts(infinite.message);
  Status missing;
  ib.encoder(Beta{kGap}, &missing);
  std::puts(missing.message);

  StreamingEncoder stream(ib.encoder(Rate{0.5}));
  stream.fix_width(2);
  show("stream", stream.step(Eigen::Vector2f(1, 2)));
  std::istringstream text(stream.to_text());
  show("stream from text", StreamingEncoder::read(text).step(Eigen::Vector2d(1, 2)));
  Status wrong;
  stream.step(Eigen::Vector3d::Zero(), &wrong);
  std::puts(wrong.message);

  RecursiveFilter filter(one, cross);
  filter.step(Eigen::Vector2d(kGap, 1));
  show("after a gap", filter.step(Eigen::Vector2d(1, 2)));
  Status overflow;
  filter.step(Eigen::Vector2d(kInfinite, 1), &overflow);
  std::puts(overflow.message);
}

void covariances() {
  constexpr Index kSize = 40;
  const Matrix root = counts(2 * kSize, 200, 1);
  const Matrix joint = root * root.transpose();
  const Bottleneck ib =
      solve(joint.topLeftCorner(kSize, kSize), joint.bottomRightCorner(kSize, kSize),
            joint.topRightCorner(kSize, kSize));
  const Encoder encoder = ib.encoder(Rate{3});
  show("vectors", ib.vectors());
  show("patterns", ib.patterns());
  show("plot", ib.curve().relevance.tail(3));
  show("cov_y_given_t", encoder.cov_y_given_t());
  show("prediction", encoder.predict(encoder.encode(root.col(0).head(kSize))));
  show("score", ib.score(counts(2, kSize, 2)).efficiency);
#ifdef __cpp_exceptions
  try {
    solve(joint, joint, Matrix::Constant(2 * kSize, 2 * kSize, kInfinite));
    std::puts("infinity passed");
  } catch (const std::invalid_argument&) {  // NOLINT(bugprone-empty-catch)
  }
#endif
}

void processes() {
  const StateSpace process = oscillator(0.25, 0.5, 1, Observe::position, 0.25);
  const Kalman kalman = process.kalman();
  show("kalman", kalman.gain);
  show("root", covariance_root(process.process_cov()));
  show("state", process.bottleneck({8, 4, 1, Predicted::weights(counts(1, 2, 3))}).eigenvalues());
  show("stationary", Stationary(process.autocov(20)).bottleneck({8, 4}).eigenvalues().head(2));
  std::mt19937_64 engine(1);  // NOLINT(bugprone-random-generator-seed)
  show("samples", static_cast<double>(process.sample(100, engine).size()));
  const RecursiveProblem problem(process, {kForever, 10, 1});
  const RecursiveFilter filter = problem.at_rate({kalman.gain, kalman.feedback}, Rate{2});
  show("recursive", problem.score(filter).relevance);
  show("run", filter.run(counts(5, 1, 4)));
}

/// Agents that each learn from their own readings, in the program's own parallel loop.
void agents() {
  constexpr int kAgents = 6;
  Matrix found(kAgents, 3);
#ifdef _OPENMP
#pragma omp parallel for num_threads(3)
#endif
  for (int agent = 0; agent < kAgents; ++agent) {
    const Matrix kicks = counts(2002, 1, static_cast<std::uint32_t>(agent));
    Matrix series = kicks.topRows(2000) + kicks.middleRows(1, 2000) + kicks.bottomRows(2000);
    series(700) = kGap;
    Moments moments(1, {4, 2, 1});
    moments.add(series.topRows(1000).cast<float>());
    for (Index t = 1000; t < series.rows(); ++t) moments.push(series.row(t));
    const Fit fit = moments.bottleneck();
    found.row(agent) << static_cast<double>(fit.windows()), fit.sample_correlations()[0],
        fit.encoder(Rate{1}).transform(series)(0);
  }
  show("windows", found.col(0));
  show("correlations", found.col(1));
  show("codes", found.col(2));
}

}  // namespace

int main() {
#ifdef EXPECT_LAPACK
  if (!lapack::is_present()) return 1;
#endif
  inner_loop();
  covariances();
  processes();
  agents();
}
