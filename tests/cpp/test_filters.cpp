// The streaming encoder and the recursive filter.
#include <random>
#include <sstream>

#include "check.hpp"
#include "gaussib/filters.hpp"
#include "state_space/catalogue.hpp"

using namespace gaussib;

namespace {

Matrix noise(Index rows, Index cols, std::uint64_t seed) {
  Matrix out(rows, cols);
  linalg::fill_with_noise(out, seed);
  return out;
}

RecursiveFilter some_filter(Index states) {
  return {noise(states, 2, 1), noise(states, states, 2) / static_cast<double>(states),
          Eigen::Vector2d(0.5, -3)};
}

RecursiveFilter from_text(const std::string& text) {
  std::istringstream stream(text);
  return RecursiveFilter::read(stream);
}

void streaming_matches_transform() {
  const StateSpace process = oscillator(0.3, 0.5, 1, Observe::state, 0.4);
  const Bottleneck ib = process.bottlenecks({3, 2}).with_layout({3, noise(6, 1, 3), {}})[0];
  const Matrix series = noise(20, 2, 4);
  StreamingEncoder stream(ib.encoder(Rate{0.1}));
  CHECK(stream.dimension() == 1 && stream.past() == 3 && stream.channels() == 2);
  for (Index t = 0; t < 20; ++t) {
    const Encoder encoder = ib.encoder(Rate{t < 10 ? 0.1 : 6});
    stream.retune(encoder);
    const Vector code = stream.step(series.row(t));
    if (t < 2) {
      CHECK(code.hasNaN());
    } else {
      CHECK_NEAR(code.transpose(), encoder.transform(series).row(t - 2), 1e-12);
    }
  }
  CHECK(stream.dimension() == 2);
  stream.reset();
  CHECK(stream.step(series.row(0)).hasNaN());
  CHECK_REFUSES(stream.step(Eigen::Vector3d::Zero()), "2 channels");
  CHECK_REFUSES(stream.retune(process.bottleneck({2, 2}).encoder(Rate{1})), "past = 3");
  CHECK_REFUSES(StreamingEncoder(Matrix::Ones(1, 5), 2), "whole samples");
}

void noise_has_unit_variance() {
  std::mt19937_64 engine(1);
  const Vector zero = Vector::Zero(1);
  StreamingEncoder stream(Matrix::Ones(1, 1));
  RecursiveFilter filter(Matrix::Ones(1, 1), Matrix::Constant(1, 1, 0.6));
  constexpr int kSteps = 20000;
  Eigen::Vector2d squares(0, 0);
  for (int t = 0; t < kSteps; ++t) {
    squares[0] += stream.step(zero, engine).squaredNorm() / kSteps;
    squares[1] += filter.step(zero, engine).squaredNorm() / kSteps;
  }
  CHECK_NEAR(squares, Eigen::Vector2d(1, 1 / 0.64), 0.08);
  CHECK_NEAR(filter.run(Vector::Zero(kSteps), engine).squaredNorm() / kSteps, 1 / 0.64, 0.08);
}

void step_and_run_are_the_recursion(Index states) {
  RecursiveFilter filter = some_filter(states);
  const Matrix series = noise(30, 2, 5);
  const Matrix whole = filter.run(series);
  Vector y = Vector::Zero(states);
  for (Index t = 0; t < series.rows(); ++t) {
    const Vector z = series.row(t);
    y = (filter.gain().lazyProduct(z - filter.mean()) + filter.feedback().lazyProduct(y)).eval();
    CHECK_NEAR(whole.row(t).transpose(), y, 1e-13);
    CHECK_NEAR(filter.step(z), y, 1e-13);
  }
  CHECK(filter.step(Eigen::Vector2d(kNaN, 0)).hasNaN());
  CHECK_NEAR(filter.step(series.row(0)), whole.row(0).transpose(), 1e-13);
  CHECK_REFUSES(filter.step(Eigen::Vector2d(kInfinity, 0)), "infinite");
  filter.reset();
  CHECK_NEAR(filter.step(series.row(0)), whole.row(0).transpose(), 1e-13);
}

void text_keeps_every_bit() {
  const RecursiveFilter filter = some_filter(3);
  const std::string text = filter.to_text();
  const RecursiveFilter copy = from_text(text);
  CHECK(copy.gain() == filter.gain() && copy.feedback() == filter.feedback() &&
        copy.mean() == filter.mean());
  CHECK_REFUSES(from_text(""), "must start with");
  CHECK_REFUSES(from_text(text.substr(0, text.size() / 2)), "cut short");
  CHECK_REFUSES(from_text(text.substr(0, text.size() - 1)), "cut short");
  CHECK_REFUSES(from_text(text + "1\n"), "runs on");
  CHECK_REFUSES(from_text("gaussib-recursive-filter-1 99999999999 1 2\n"), "cut short");
  CHECK_REFUSES(from_text("gaussib-recursive-filter-1 1 1 1 2 0\n"), "spectral radius is 2");
}

void scores_match_the_stacked_map() {
  const RecursiveProblem problem(oscillator(0.3, 0.5, 1, Observe::state, 0.4), {4, 3, 2}, 2);
  const RecursiveFilter filter = problem.at_rate(some_filter(3), Rate{1.25});
  const Score score = problem.score(filter);
  const Score stacked =
      problem.bound().score(problem.stacked_map(filter), problem.stacked_noise_cov(filter));
  CHECK_NEAR(score.rate, 1.25, 1e-12);
  CHECK_NEAR(score.rate, stacked.rate, 1e-10);
  CHECK_NEAR(score.relevance, stacked.relevance, 1e-10);
  CHECK(score.efficiency > 0 && score.efficiency < 1);

  const recursive::Search search(problem, 3, Beta{5}, 1);
  const Vector point = search.point_of(filter, 1.25);
  Vector gradient(search.size());
  Vector unused(search.size());
  CHECK_NEAR(search.evaluate(point, gradient), score.rate / 5 - score.relevance, 1e-7);
  CHECK_NEAR(problem.score(search.filter(point)).relevance, score.relevance, 1e-7);
  const Vector step = 1e-6 * noise(search.size(), 1, 6);
  CHECK_NEAR(search.evaluate(point + step, unused) - search.evaluate(point - step, unused),
             2 * gradient.dot(step), 1e-13);
}

void screening_reaches_the_known_optimum() {
  const RecursiveProblem problem(oscillator(0.25, 0.2, 1, Observe::position, 0.25),
                                 {kForever, 10, 1});
  const recursive::Search search(problem, 2, Beta{10}, 1);
  Matrix points = noise(search.size(), 6, 7);
  Matrix again = points;
  const Vector objectives = recursive::screen(search, points, 1e-9, 300, 1);
  CHECK(10 * objectives.minCoeff() < -8.091656);  // a value that two states are known to reach
  CHECK(10 * objectives.minCoeff() > -8.093604);  // the bound
  CHECK(recursive::screen(search, again, 1e-9, 300, 3) == objectives);
}

void the_response_at_no_frequency_is_the_steady_output() {
  const RecursiveFilter filter = some_filter(9);
  std::vector<std::complex<double>> response(std::size_t{11} * 9 * 2);
  frequency_response(filter, Vector::LinSpaced(11, -0.5, 0), response.data());
  const Matrix steady =
      filter.run((filter.mean() + Vector::Unit(2, 1)).transpose().replicate(200, 1));
  CHECK_NEAR(response.back().real(), steady(199, 8), 1e-12);
}

void one_spike_gives_its_own_window(Index channels, Index cells) {
  Matrix stimulus = noise(700, channels, 8);
  stimulus(699, 0) = kNaN;
  Matrix counts = Matrix::Zero(700, cells);
  counts.row(300).setOnes();
  TriggeredAverage sums(channels, cells, 5, 0);
  sums.add(StackView::of(stimulus), StackView::of(counts));
  CHECK(sums.windows() == 695);
  CHECK_NEAR(sums.averages()(2 * channels, cells - 1),
             stimulus(298, 0) - stimulus.col(0).segment(2, 695).mean(), 1e-12);
}

}  // namespace

int main() {
  streaming_matches_transform();
  noise_has_unit_variance();
  for (const Index states : {1, 2, 8, 9}) step_and_run_are_the_recursion(states);
  text_keeps_every_bit();
  scores_match_the_stacked_map();
  screening_reaches_the_known_optimum();
  the_response_at_no_frequency_is_the_steady_output();
  one_spike_gives_its_own_window(1, 1);
  one_spike_gives_its_own_window(17, 9);
  return check::report();
}
