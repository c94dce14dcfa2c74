// The streaming encoder: its window, its width, its text, and failures without exceptions.
#include <random>
#include <sstream>

#include "check.hpp"
#include "gaussib/processes.hpp"
#include "gaussib/sources/solve.hpp"
#include "gaussib/streaming.hpp"
#include "problems.hpp"
#include "results/layout.hpp"

using namespace gaussib;

namespace {

/// Two modes over three samples of two channels, with a mean.
Bottleneck windowed() {
  const StateSpace process = oscillator(0.3, 0.5, 1, Observe::state, 0.4);
  return process.bottlenecks({3, 2}).with_layout({3, noise(6, 1, 3), {}})[0];
}

StreamingEncoder from_text(const std::string& text) {
  std::istringstream stream(text);
  return StreamingEncoder::read(stream);
}

void steps_match_transform() {
  const Bottleneck ib = windowed();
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
  CHECK_REFUSES(stream.retune(oscillator(1, 1).bottleneck({2, 2}).encoder(Rate{1})), "past = 3");
  CHECK_REFUSES(StreamingEncoder(Matrix::Ones(1, 5), 2), "whole samples");
}

void floats_serve_as_doubles_do() {
  const Encoder encoder = windowed().encoder(Rate{6});
  const Eigen::MatrixXf series = noise(9, 2, 4).cast<float>();
  const Matrix expected = encoder.transform(series.cast<double>());
  CHECK(encoder.transform(series) == expected);
  StreamingEncoder stream(encoder);
  for (Index t = 0; t < 8; ++t) stream.step(series.row(t));
  CHECK_NEAR(stream.step(series.row(8)).transpose(), expected.row(6), 1e-12);
  const Eigen::VectorXf window = series.topRows(3).colwise().reverse().transpose().reshaped();
  CHECK_NEAR(encoder.encode(window).transpose(), expected.row(0), 1e-12);
}

void a_fixed_width_outlasts_retune() {
  const Bottleneck ib = windowed();
  const Matrix series = noise(12, 2, 4);
  StreamingEncoder stream(ib.encoder(Rate{0.1}));
  stream.fix_width(3);
  CHECK(stream.step(series.row(0)).array().isNaN().count() == 3);
  stream.step(series.row(1));
  for (Index t = 2; t < 12; ++t) {
    const Encoder encoder = ib.encoder(Rate{3.0 * static_cast<double>(t % 3)});
    stream.retune(encoder);
    Vector expected = Vector::Zero(3);
    expected.head(encoder.dimension()) = encoder.transform(series).row(t - 2);
    CHECK_NEAR(stream.step(series.row(t)), expected, 1e-12);
  }
  CHECK_REFUSES(stream.fix_width(1), "at least the dimension, 2");
  stream.retune(ib.encoder(Rate{0.1}));
  stream.fix_width(1);
  CHECK_REFUSES(stream.retune(ib.encoder(Rate{6})), "fixed at 1");
  CHECK(stream.dimension() == 1);
}

void every_entry_has_unit_noise() {
  std::mt19937_64 engine(1);  // NOLINT(bugprone-random-generator-seed)
  StreamingEncoder stream(Matrix::Ones(1, 1));
  stream.fix_width(2);
  constexpr int kSteps = 20000;
  Eigen::Vector2d squares(0, 0);
  for (int t = 0; t < kSteps; ++t)
    squares += stream.step(Vector::Zero(1), engine).cwiseAbs2() / kSteps;
  CHECK_NEAR(squares, Eigen::Vector2d(1, 1), 0.05);
}

void text_keeps_every_bit() {
  const Matrix series = noise(3, 2, 4);
  for (const double rate : {0.0, 6.0}) {
    StreamingEncoder stream(windowed().encoder(Rate{rate}));
    StreamingEncoder copy = from_text(stream.to_text());
    CHECK(copy.past() == 3 && copy.channels() == 2 && copy.dimension() == stream.dimension());
    for (Index t = 0; t < 2; ++t) stream.step(series.row(t)), copy.step(series.row(t));
    CHECK(copy.step(series.row(2)) == stream.step(series.row(2)));
  }
  const std::string text = "gaussib-encoder-1\n1 1 2\n3 4\n1 1\n";
  CHECK(from_text(text).to_text() == text);
  const std::string edited = "\xEF\xBB\xBFgaussib-encoder-1\r\n1 1 2\r\n3\t4\r\n1 1\r\n\r\n";
  CHECK(from_text(edited).to_text() == text);
  CHECK_REFUSES(from_text(""), "must start with");
  CHECK_REFUSES(from_text("gaussib-recursive-filter-1 1 1 1 0 0\n"),
                "must start with gaussib-encoder-1");
  CHECK_REFUSES(from_text(text.substr(0, text.size() - 1)), "cut short");
  CHECK_REFUSES(from_text(text + "1\n"), "runs on");
  CHECK_REFUSES(from_text("gaussib-encoder-1 1 1 1 nan 0\n"), "more than numbers");
  CHECK_REFUSES(from_text("gaussib-encoder-1 0 99999999999 99999999999 2\n"), "cut short");
}

void failures_go_to_a_status() {
  const Eigen::Matrix2d one = Eigen::Matrix2d::Identity();
  Status status;
  const auto good = solve(one, one, one / 2, &status);
  StreamingEncoder stream(good.encoder(Rate{1}, &status));
  const Vector before = stream.step(Eigen::Vector2d(1, 2), &status);
  CHECK(status.ok());

  const auto bad = solve(one, one, 2 * one, &status);
  CHECK(std::isnan(bad.information()) && bad.eigenvalues().hasNaN());
  const auto encoder = bad.encoder(Rate{1}, &status);
  CHECK(std::isnan(encoder.rate()) && encoder.cov_y_given_t().hasNaN());
  stream.retune(encoder, &status);
  CHECK(stream.step(Eigen::Vector2d(1, 2), &status) == before);
  CHECK(std::string(status.message).find("correlation of 2") != std::string::npos);

  const auto fails = [](const auto& is_nan) {
    Status own;
    return is_nan(&own) && !own.ok();
  };
  const Eigen::Vector3d wrong(1, 2, 3);
  CHECK(fails([&](Status* own) { return std::isnan(good.curve(Rate{-1}, own).relevance); }));
  CHECK(fails([&](Status* own) { return std::isnan(good.encoder(Relevance{9}, own).rate()); }));
  CHECK(fails([&](Status* own) { return std::isnan(good.score(wrong, {}, own).rate); }));
  CHECK(fails([&](Status* own) { return good.encoder(Rate{1}).encode(wrong, own).hasNaN(); }));
  CHECK(fails([&](Status* own) { return good.encoder(Rate{1}).predict(wrong, own).hasNaN(); }));
  CHECK(fails([&](Status* own) { return stream.step(wrong, own).hasNaN(); }));
}

}  // namespace

int main() {
  steps_match_transform();
  floats_serve_as_doubles_do();
  a_fixed_width_outlasts_retune();
  every_entry_has_unit_noise();
  text_keeps_every_bit();
  failures_go_to_a_status();
  return check::report();
}
