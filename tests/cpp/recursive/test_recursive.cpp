// Recursive filters: running, scoring and learning them.
#include <random>
#include <sstream>

#include "check.hpp"
#include "gaussib/filters.hpp"
#include "problems.hpp"

using namespace gaussib;

namespace {

RecursiveFilter some_filter(Index states) {
  return {noise(states, 2, 1), noise(states, states, 2) / static_cast<double>(states),
          Eigen::Vector2d(0.5, -3)};
}

RecursiveFilter from_text(const std::string& text) {
  std::istringstream stream(text);
  return RecursiveFilter::read(stream);
}

void noise_has_unit_variance() {
  std::mt19937_64 engine(1);
  RecursiveFilter filter(Matrix::Ones(1, 1), Matrix::Constant(1, 1, 0.6));
  constexpr int kSteps = 20000;
  double variance = 0;
  for (int t = 0; t < kSteps; ++t) variance += filter.step(Vector::Zero(1), engine).squaredNorm();
  CHECK_NEAR(variance / kSteps, 1 / 0.64, 0.08);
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
  const Matrix rows = problem.stacked_map(filter);
  const double gain = problem.bound().gain_for_rate(rows, Rate{7});
  CHECK_NEAR(problem.bound().score(gain * rows).rate, 7, 1e-12);

  const recursive::Search search(problem, 3, Beta{5}, 1);
  const Vector point = search.point_of(filter, 1.25);
  Vector gradient(search.size());
  CHECK_NEAR(search.evaluate(point, gradient), score.rate / 5 - score.relevance, 1e-7);
  CHECK_NEAR(problem.score(search.filter(point)).relevance, score.relevance, 1e-7);
}

void a_bad_sample_is_reported_and_leaves_the_stream() {
  RecursiveFilter filter = some_filter(3);
  const Eigen::Vector2f sample(1, 2);
  Status status;
  filter.step(sample, &status);
  RecursiveFilter untouched = filter;
  CHECK(status.ok());
  CHECK(filter.step(Eigen::Vector3d::Zero(), &status).hasNaN());
  CHECK(filter.step(Eigen::Vector2d(kInfinity, 0), &status).hasNaN());
  CHECK(std::string(status.message).find("sample must") != std::string::npos);
  CHECK_NEAR(filter.step(sample), untouched.step(sample.cast<double>()), 0);
}

void the_gradient_matches_differences(Target target, Index past, Index outputs) {
  const StateSpace process(noise(3, 3, 9) / 2, Matrix::Identity(3, 3), noise(2, 3, 10),
                           0.3 * Matrix::Identity(2, 2));
  const recursive::Search search({process, {past, 4, 2}, outputs}, 3, target, 2);
  const Vector point = search.point_of(some_filter(3), 0.5) + 0.1 * noise(search.size(), 1, 11);
  Vector gradient;
  Vector differences(search.size());
  for (Index i = 0; i < search.size(); ++i) {
    const Vector step = 1e-5 * Vector::Unit(search.size(), i);
    differences[i] =
        search.evaluate(point + step, gradient) - search.evaluate(point - step, gradient);
  }
  search.evaluate(point, gradient);
  CHECK(gradient.cwiseAbs().maxCoeff() > 1e-3);
  CHECK_NEAR(gradient, differences / 2e-5, 1e-8);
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

void learning_reaches_the_known_optimum() {
  const RecursiveProblem problem(oscillator(0.25, 0.2, 1, Observe::position, 0.25),
                                 {kForever, 10, 1});
  const LearnedRecursiveFilter found = learn_recursive(problem, Beta{10});
  CHECK(found.converged);
  const double objective = found.score.rate - 10 * found.score.relevance;
  CHECK(objective < -8.091656 && objective > -8.093604);
  RecursiveOptions options;
  options.start = &found.filter;
  const LearnedRecursiveFilter by_rate = learn_recursive(problem, Rate{found.score.rate}, options);
  CHECK_NEAR(by_rate.score.relevance, found.score.relevance, 1e-6);
  CHECK_NEAR(by_rate.beta, 10, 0.1);
  CHECK(learn_recursive(problem, Beta{1}).filter.gain().isZero(0));
  CHECK_REFUSES(learn_recursive(problem, Relevance{0.5}), "a beta or a rate");
  options.states = 3;
  CHECK_REFUSES(learn_recursive(problem, Beta{10}, options), "must have 3 states");
}

void an_autoregression_is_recovered_with_its_order() {
  Matrix coefficients(2, 4);
  coefficients << 0.5, 0.2, -0.3, 0, -0.1, 0.4, 0.1, 0.2;
  const StateSpace truth =
      autoregression(coefficients, Eigen::Vector2d(1, 3).asDiagonal().toDenseMatrix());
  const Matrix lags = truth.autocov(7);
  Matrix cov_x(12, 12);
  for (Index i = 0; i < 6; ++i)
    cov_x.block(2 * i, 2 * i, 2, 12 - 2 * i) = lags.leftCols(12 - 2 * i);
  cov_x = Matrix(cov_x.selfadjointView<Eigen::Upper>());
  const Matrix cov_xy = lags.rightCols(12).transpose();
  const StateSpace fitted = fit_autoregression(cov_x, lags.leftCols(2), cov_xy, 10000);
  CHECK_NEAR(fitted.transition(), truth.transition(), 1e-12);
  CHECK_NEAR(fitted.process_cov(), truth.process_cov(), 1e-12);
  CHECK(fit_autoregression(cov_x, lags.leftCols(2), cov_xy, 10000, 5).states() == 10);
  CHECK_REFUSES(fit_autoregression(cov_x, lags.leftCols(2), cov_xy, 10000, 7), "past of 6");
  CHECK_NEAR(fit_autoregression(Stationary(lags)).transition(), truth.transition(), 1e-12);
}

}  // namespace

int main() {
  noise_has_unit_variance();
  for (const Index states : {1, 2, 8, 9}) step_and_run_are_the_recursion(states);
  a_bad_sample_is_reported_and_leaves_the_stream();
  text_keeps_every_bit();
  scores_match_the_stacked_map();
  for (const Target target : {Target(Beta{10}), Target(Rate{0.4})}) {
    the_gradient_matches_differences(target, kForever, 1);
    the_gradient_matches_differences(target, kForever, 3);
    the_gradient_matches_differences(target, 1, 2);
    the_gradient_matches_differences(target, 5, 1);
  }
  screening_reaches_the_known_optimum();
  learning_reaches_the_known_optimum();
  an_autoregression_is_recovered_with_its_order();
  return check::report();
}
