// Threaded work gives what one thread gives, and results may be shared between threads.
// This is the program for ThreadSanitizer.
#include <random>
#include <thread>
#include <vector>

#include "check.hpp"
#include "gaussib/gaussib.hpp"
#include "linalg/noise.hpp"
#include "runtime/errors.hpp"
#include "runtime/parallel.hpp"

using namespace gaussib;

namespace {

Matrix noise(Index rows, Index cols) {
  Matrix out(rows, cols);
  linalg::fill_with_noise(out);
  return out;
}

template <class Work>
bool same_on_any_threads(const Work& work) {
  const Matrix alone = work(1);
  return alone.size() > 0 && work(4) == alone;
}

Options on(int threads) {
  Options options;
  options.threads = threads;
  return options;
}

void the_earliest_failure_surfaces() {
  const auto fail_from_30 = [](Index begin, Index /*end*/) {
    if (begin >= 30) refuse("chunk ", begin, ";");
  };
  CHECK_REFUSES(parallel_for(1000, 1, 4, fail_from_30), "chunk 30;");
}

void inner_loops_share_the_threads_that_are_left() {
  std::vector<int> shares(2);
  const auto note = [&](Index i, Index /*end*/) {
    shares[static_cast<std::size_t>(i)] = available_threads();
  };
  parallel_for(2, 1, 7, note);
  CHECK(shares[0] == 3 && shares[1] == 3);
  const ThreadLimit limit(1);
  parallel_for(2, 1, 7, note);
  CHECK(shares[0] == 1 && shares[1] == 1);
}

void batches() {
  constexpr Index kCount = 20000;
  const Matrix unit = Matrix::Identity(3, 3);
  const Matrix cross = 0.3 * noise(3, 3 * kCount);
  CHECK(same_on_any_threads([&](int threads) {
    const Batch batch = solve_batch(StackView::of(unit), StackView::of(unit),
                                    StackView::packed(cross.data(), 3, 3, {kCount}), on(threads));
    Matrix out(kCount, 3);
    batch.information(out.data());
    out.rightCols(2).reshaped() = batch.curve(Axis::rate, Eigen::Vector2d(1, 2)).relevance;
    return out;
  }));
}

void process_batches() {
  const Vector dampings = Vector::LinSpaced(200, 0.1, 2);
  const double one = 1;
  const StackView unit = StackView::packed(&one, 1, 1, {});
  const StateSpace processes = oscillators(StackView::packed(dampings.data(), 1, 1, {200}), unit,
                                           unit, Observe::position, unit);
  CHECK(same_on_any_threads([&](int threads) {
    Matrix out(200, 1);
    processes.bottlenecks({4, 4}, on(threads)).information(out.data());
    return out;
  }));
}

void series() {
  const Matrix z = noise(300000, 2);
  const Encoder encoder =
      oscillator(0.3, 0.5, 1, Observe::state, 0.4).bottleneck({8, 2}).encoder(Rate{3});
  CHECK(same_on_any_threads([&](int threads) { return encoder.transform(z, threads); }));
  const RecursiveFilter filter(noise(4, 2), noise(4, 4) / 4);
  CHECK(same_on_any_threads([&](int threads) { return filter.run(z, threads); }));
  CHECK(same_on_any_threads([&](int threads) {
    Moments moments(2, Windows{8, 8, 1});
    const ThreadLimit limit(threads);
    moments.add(z);
    return moments.covariances().xy;
  }));
}

// A large result finds its vectors on the first request, which here comes from four threads.
void shared_results() {
  constexpr Index kSize = 200;
  const Matrix unit = Matrix::Identity(kSize, kSize);
  const Matrix cross = noise(kSize, kSize) / 20;
  const Bottleneck ib = solve(unit, unit, cross, on(4));
  const RecursiveProblem problem(oscillator(0.3, 0.5), {kForever, 2});
  const RecursiveFilter filter(noise(2, 2), noise(2, 2) / 2);
  std::vector<Matrix> vectors(4);
  std::vector<double> rates(4);
  std::vector<std::thread> readers;
  readers.reserve(4);
  for (std::size_t i = 0; i < 4; ++i) {
    readers.emplace_back([&, i] {
      vectors[i] = ib.vectors(static_cast<Index>(2 + 20 * i)).topRows(2);
      rates[i] = problem.score(filter).rate;
    });
  }
  for (std::thread& reader : readers) reader.join();
  const Matrix expected = solve(unit, unit, cross, on(1)).vectors(2);
  for (std::size_t i = 0; i < 4; ++i) {
    CHECK_NEAR(vectors[i], expected, 1e-10);
    CHECK(rates[i] == problem.score(filter).rate);
  }
}

}  // namespace

int main() {
  the_earliest_failure_surfaces();
  inner_loops_share_the_threads_that_are_left();
  batches();
  process_batches();
  series();
  shared_results();
  return check::report();
}
