// A noisy oscillator whose damping changes, and a sensor that keeps re-estimating its best code.
//
//   simulator [directory]
//
// Prints how well the sensor's code, and its first code, serve the process of the moment. Writes
// trace.csv to the directory. A filter.txt and an encoder.txt there run too (see carry_filter.py).
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <gaussib/gaussib.hpp>
#include <iostream>
#include <optional>
#include <random>

namespace {

constexpr double kDt = 0.5;
constexpr double kSensorVariance = 0.05;
constexpr int kPast = 4;
constexpr int kFuture = 2;
constexpr int kStepsPerEpoch = 5000;
const gaussib::Rate kBudget{1.5};

gaussib::StateSpace oscillator(double damping) {
  return gaussib::oscillator(damping, kDt, 1, gaussib::Observe::position, kSensorVariance);
}

/// The simulated world: the oscillator's state, seen through a noisy reading of its position.
class World {
 public:
  void set(const gaussib::StateSpace& process) {
    transition_ = process.transition();
    kick_ = gaussib::covariance_root(process.process_cov());
  }

  double step() {
    const Eigen::Vector2d noise{normal_(engine_), normal_(engine_)};
    state_ = transition_ * state_ + kick_ * noise;
    return state_[0] + std::sqrt(kSensorVariance) * normal_(engine_);
  }

 private:
  std::mt19937_64 engine_{1};
  std::normal_distribution<double> normal_;
  Eigen::Matrix2d transition_;
  Eigen::Matrix2d kick_;
  Eigen::Vector2d state_{1, 0};
};

/// Encodes its readings, and learns from them. `sense` never allocates.
class Sensor {
 public:
  Sensor() { stream_.fix_width(kFuture); }

  /// The strongest variable of the code.
  double sense(const gaussib::ConstVectorView& reading) {
    moments_.push(reading);
    return stream_.step(reading, engine_)[0];
  }

  /// Takes up the best code for the readings since the last call, and returns its matrix.
  gaussib::Matrix adapt() {
    const auto encoder = moments_.bottleneck().encoder(kBudget);
    stream_.retune(encoder);
    moments_.clear();
    return encoder.matrix();
  }

 private:
  std::mt19937_64 engine_{2};
  gaussib::Moments moments_{1, {kPast, kFuture, 1}};
  gaussib::StreamingEncoder stream_{gaussib::Matrix(0, kPast), kPast};
};

void simulate(const std::filesystem::path& directory) {
  std::optional<gaussib::RecursiveFilter> filter;
  if (std::ifstream text(directory / "filter.txt"); text) {
    filter = gaussib::RecursiveFilter::read(text);
  }
  std::optional<gaussib::StreamingEncoder> encoder;
  if (std::ifstream text(directory / "encoder.txt"); text) {
    encoder = gaussib::StreamingEncoder::read(text);
  }
  std::filesystem::create_directories(directory);
  std::ofstream trace;
  trace.exceptions(std::ios::failbit | std::ios::badbit);
  trace.open(directory / "trace.csv");
  trace.precision(17);
  trace << "damping,reading,code";
  for (gaussib::Index i = 0; filter && i < filter->states(); ++i) trace << ",filter" << i;
  for (gaussib::Index i = 0; encoder && i < encoder->width(); ++i) trace << ",encoder" << i;
  trace << '\n';

  World world;
  Sensor sensor;
  gaussib::Matrix first_code;
  std::puts("damping  rate  relevance  efficiency  first code's efficiency");
  for (const double damping : {0.05, 0.05, 0.5, 0.5, 3.0, 3.0}) {
    const gaussib::StateSpace process = oscillator(damping);
    world.set(process);
    for (int t = 0; t < kStepsPerEpoch; ++t) {
      const Eigen::Matrix<double, 1, 1> reading(world.step());
      trace << damping << ',' << reading[0] << ',' << sensor.sense(reading);
      if (filter) {
        for (const double output : filter->step(reading)) trace << ',' << output;
      }
      if (encoder) {
        for (const double output : encoder->step(reading)) trace << ',' << output;
      }
      trace << '\n';
    }
    const gaussib::Matrix code = sensor.adapt();
    if (first_code.size() == 0) first_code = code;
    const gaussib::Bottleneck truth = process.bottleneck({kPast, kFuture});
    const gaussib::Score score = truth.score(code);
    std::printf("%7.2f %5.2f %10.3f %11.3f %24.3f\n", damping, score.rate, score.relevance,
                score.efficiency, truth.score(first_code).efficiency);
  }
  trace.close();
}

}  // namespace

int main(int argc, char** argv) {
  try {
    simulate(argc > 1 ? argv[1] : ".");
  } catch (const std::exception& error) {
    std::cerr << "simulator: " << error.what() << '\n';
    return 1;
  }
}
