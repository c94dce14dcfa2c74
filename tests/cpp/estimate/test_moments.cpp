// Moments and the correction, without Python.
#include <array>
#include <random>

#include "check.hpp"
#include "gaussib/recordings.hpp"

using namespace gaussib;

namespace {

/// Independent AR(1) channels.
Matrix autoregression(Index length, Index channels, double pole, unsigned seed) {
  std::mt19937 engine(seed);
  std::normal_distribution<double> normal;
  Matrix z = Matrix::NullaryExpr(length, channels, [&] { return normal(engine); });
  for (Index t = 1; t < length; ++t) z.row(t) += pole * z.row(t - 1);
  return z;
}

Matrix explicit_cov_xy(const Matrix& z, const Matrix& w, const Windows& windows) {
  const Index count = windows.count_in(z.rows());
  Matrix x(count, windows.past * z.cols());
  Matrix y(count, windows.future * w.cols());
  const Index now = windows.first_x() + windows.past - 1;
  for (Index age = 0; age < windows.past; ++age) {
    x.middleCols(age * z.cols(), z.cols()) = z.middleRows(now - age, count);
  }
  for (Index step = 0; step < windows.future; ++step) {
    y.middleCols(step * w.cols(), w.cols()) = w.middleRows(now + windows.lag + step, count);
  }
  x.rowwise() -= x.colwise().mean();
  return x.transpose() * y / static_cast<double>(count - 1);
}

void every_way_in_gives_the_explicit_windows(const Windows& windows) {
  const Matrix z = autoregression(40000, 3, 0.8, 1);
  const Matrix w = z.leftCols(2) + autoregression(40000, 2, 0.3, 2);
  Moments own(3, windows);
  own.add(z);
  CHECK_NEAR(own.covariances().xy, explicit_cov_xy(z, z, windows), 1e-10);

  Moments streamed(3, windows, 2);
  for (Index t = 0; t < 300; ++t) streamed.push(z.row(t).transpose(), w.row(t).transpose());
  Moments merged = Moments(3, windows, 2) + streamed;
  merged.extend(z.bottomRows(39700), w.bottomRows(39700));
  CHECK(merged.windows() == windows.count_in(40000));
  CHECK_NEAR(merged.covariances().xy, explicit_cov_xy(z, w, windows), 1e-10);
  CHECK(merged.bottleneck().modes() >= 2);
}

void many_trials_with_gaps_merge() {
  Moments whole(2, {3, 2});
  std::array<Moments, 2> halves = {whole, whole};
  for (unsigned i = 0; i < 1200; ++i) {
    Eigen::MatrixXf trial = autoregression(20, 2, 0.5, i).cast<float>();
    trial(10, 1) = std::numeric_limits<float>::quiet_NaN();
    whole.add(trial, 1 + i % 3);
    halves.at(i / 600).add(trial, 1 + i % 3);
  }
  CHECK(whole.dropped_windows() == Index{1200} * 5);
  CHECK_NEAR((halves[0] + halves[1]).covariances().x, whole.covariances().x, 1e-12);
}

void a_glitch_in_the_first_row_leaves_the_later_steps_exact() {
  Matrix z = autoregression(500, 2, 0.8, 5);
  const Windows windows{3, 3};
  const Matrix clean = explicit_cov_xy(z, z, windows).topRows(4);
  z(0, 1) = 1e30;
  Screening keeping;
  keeping.keep_outliers = true;
  Moments whole(2, windows, 0, Moments::kDefaultBlocks, keeping);
  Moments streamed = whole;
  whole.add(z);
  for (Index t = 0; t < z.rows(); ++t) streamed.push(z.row(t).transpose());
  for (const Moments& each : {whole, streamed}) {
    CHECK_NEAR(Matrix(each.covariances().xy.topRows(4)), clean, 1e-12);
  }
}

void outliers_are_gaps_however_they_arrive() {
  Matrix z = autoregression(3000, 2, 0.9, 5);
  Matrix gaps = z;
  for (const auto& [row, value] :
       {std::pair{3, 400.0}, {1024, -9999.0}, {2000, 7.5}, {2999, 1e9}}) {
    z(row, 1) = value;
    gaps(row, 1) = std::numeric_limits<double>::quiet_NaN();
  }
  Moments expected(2, {3, 2});
  expected.add(gaps);
  Moments whole(2, {3, 2}, 0, Moments::kDefaultBlocks, {{7.5}});
  Moments streamed = whole;
  whole.add(z);
  for (Index t = 0; t < z.rows(); ++t) streamed.push(z.row(t));
  Moments ended = streamed;
  ended.end_trial();
  for (const Moments& each : {whole, streamed, ended}) {
    CHECK(each.dropped_windows() == expected.dropped_windows());
    CHECK_NEAR(each.covariances().xy, expected.covariances().xy, 1e-11);
    const Outliers found = each.outliers();
    CHECK(found.glitches.count() == 2 && found.glitches.begin()[1].row == 2999);
    CHECK(found.fill_values.count() == 1 && found.fill_values.begin()->channel == 1);
  }
  CHECK_REFUSES(whole += expected, "same missing values");
}

void the_correction_tells_signal_from_noise() {
  Moments moments(12, {4, 4});
  moments.add(autoregression(2000, 12, 0, 3));
  FitOptions textbook;
  textbook.correct = false;
  CHECK(moments.bottleneck(textbook).information() > 0.5);
  CHECK(moments.bottleneck().modes() == 0);

  moments.clear();
  CHECK_REFUSES(moments.bottleneck(), "too few windows");
  moments.add(autoregression(5000, 12, 0.8, 4));
  const Fit fit = moments.bottleneck();
  CHECK_NEAR(fit.information() / (-6 * std::log2(1 - 0.64)), 1.0, 0.05);
  CHECK(fit.sample_correlations().size() == 48);
  const Encoder encoder = fit.encoder(Rate{3});
  CHECK_NEAR(fit.score(encoder.matrix()).relevance, encoder.relevance(), 1e-10);

  const Interval interval = fit.information_interval();
  CHECK(interval.low < -6 * std::log2(1 - 0.64) && -6 * std::log2(1 - 0.64) < interval.high);
  CHECK(interval.high - interval.low < 0.15 * fit.information());
  CHECK(fit.evidence().held_out == HeldOut::time);
  CHECK_REFUSES(moments.bottleneck(textbook).information_interval(), "corrected");
}

void groups_are_held_out_whole() {
  Moments moments(2, {1, 1, 0}, 2);
  for (unsigned trial = 0; trial < 24; ++trial) {
    const unsigned subject = trial % 6;
    const Matrix baselines = 5 * autoregression(2, 2, 0, 100 + subject);
    moments.add(autoregression(200, 2, 0, trial).rowwise() + baselines.row(0),
                autoregression(200, 2, 0, 50 + trial).rowwise() + baselines.row(1), 1, subject);
  }
  const Fit fit = moments.bottleneck();
  CHECK(fit.sample_correlations()[0] > 0.3);
  CHECK(fit.modes() == 0);
  CHECK(fit.evidence().held_out == HeldOut::groups);
  CHECK(fit.evidence().parts == 6);
}

}  // namespace

int main() {
  for (const Windows& windows : {Windows{5, 4, 1}, Windows{1, 1, 0}, Windows{3, 2, -9}}) {
    every_way_in_gives_the_explicit_windows(windows);
  }
  many_trials_with_gaps_merge();
  a_glitch_in_the_first_row_leaves_the_later_steps_exact();
  outliers_are_gaps_however_they_arrive();
  the_correction_tells_signal_from_noise();
  groups_are_held_out_whole();
  CHECK_REFUSES(Moments(2, {0, 1}), "past must be at least 1");
  CHECK_REFUSES(Moments(2, {1, 1}).add(Matrix::Zero(2, 50)), "time as the first axis");
  return check::report();
}
