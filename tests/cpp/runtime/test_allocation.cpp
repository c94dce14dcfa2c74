// The calls that are meant for inner loops never reach the heap. Every allocation of the calling
// thread is counted, whether it comes from Eigen, operator new, the BLAS or the start of a thread.
#include <cstdlib>
#include <random>
#include <thread>
#include <vector>

#include "check.hpp"
#include "gaussib/filters.hpp"
#include "gaussib/recordings.hpp"
#include "gaussib/sources/solve.hpp"
#include "gaussib/streaming.hpp"
#include "linalg/noise.hpp"
#include "linalg/products.hpp"

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZER_OWNS_MALLOC
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SANITIZER_OWNS_MALLOC
#endif
#endif

namespace {
// OpenBLAS's own threads may still be starting, and allocating, when main() begins.
thread_local volatile long allocations = 0;
}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier)
#ifdef SANITIZER_OWNS_MALLOC
constexpr bool kCanCount = true;
extern "C" void __sanitizer_malloc_hook(const volatile void* /*block*/, std::size_t /*size*/) {
  ++allocations;
}
#elif defined(__GLIBC__)
constexpr bool kCanCount = true;
extern "C" {
void* __libc_malloc(std::size_t);
void* __libc_calloc(std::size_t, std::size_t);
void* __libc_realloc(void*, std::size_t);
void* __libc_memalign(std::size_t, std::size_t);

void* malloc(std::size_t size) noexcept { return ++allocations, __libc_malloc(size); }
void* calloc(std::size_t count, std::size_t size) noexcept {
  return ++allocations, __libc_calloc(count, size);
}
void* realloc(void* block, std::size_t size) noexcept {
  return ++allocations, __libc_realloc(block, size);
}
void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return ++allocations, __libc_memalign(alignment, size);
}
}
#else
constexpr bool kCanCount = false;
#endif
// NOLINTEND(bugprone-reserved-identifier)

using namespace gaussib;

namespace {

const void* volatile escaped = nullptr;  // What is stored here cannot be optimised away.

template <class Work>
long allocations_of(const Work& work) {
  const long before = allocations;
  work();
  return allocations - before;
}

void the_count_sees_the_heap() {
  CHECK(allocations_of([] { escaped = Vector(100).data(); }) == 1);
  CHECK(allocations_of([] { escaped = std::vector<int>(100).data(); }) == 1);
  CHECK(allocations_of([] { std::thread([] {}).join(); }) > 0);
}

template <int N, int M>
void fixed_solve(bool duplicate_a_variable) {
  Matrix root(N + M, 40);
  linalg::fill_with_noise(root);
  if (duplicate_a_variable) root.row(1) = root.row(0);
  const Eigen::Matrix<double, N + M, N + M> joint = linalg::outer_products(root, root);
  const Eigen::Matrix<double, N, 1> x = root.col(0).head<N>();
  StreamingEncoder stream(Matrix::Zero(M, N));
  double total = 0;
  const long count = allocations_of([&] {
    const auto ib =
        solve(joint.template topLeftCorner<N, N>(), joint.template bottomRightCorner<M, M>(),
              joint.template topRightCorner<N, M>());
    const auto encoder = ib.encoder(Rate{2});
    stream.retune(encoder);
    total = ib.information() + ib.vectors().norm() + ib.curve(Beta{50}).rate +
            ib.score(encoder.matrix()).efficiency + encoder.cov_y_given_t().norm() +
            encoder.predict(encoder.encode(x)).norm() + stream.step(x).norm();
  });
  CHECK(count == 0 && total > 1);
}

void streams(Index channels, Index size) {
  std::mt19937_64 engine(1);
  Matrix series(channels, 5000);
  linalg::fill_with_noise(series);
  series(0, 700) = kNaN;
  const auto feed = [&](const auto& take) {
    return allocations_of([&] {
      for (Index t = 0; t < series.cols(); ++t) take(series.col(t));
    });
  };

  StreamingEncoder stream(Matrix::Ones(size, size * channels), size);
  CHECK(feed([&](const auto& z) { escaped = stream.step(z).data(); }) == 0);
  CHECK(feed([&](const auto& z) { escaped = stream.step(z, engine).data(); }) == 0);

  RecursiveFilter filter(Matrix::Ones(size, channels), 0.5 * Matrix::Identity(size, size));
  CHECK(feed([&](const auto& z) { escaped = filter.step(z).data(); }) == 0);
  CHECK(feed([&](const auto& z) { escaped = filter.step(z, engine).data(); }) == 0);

  series(0, 2000) = 1e4;
  series(0, 3000) = -9999;
  Moments moments(channels, Windows{size, size, 1});
  CHECK(feed([&](const auto& z) { moments.push(z); }) == 0);
  CHECK(allocations_of([&] { moments.end_trial(); }) == 0);
  CHECK(moments.windows() == 4997 - 4 * (2 * size - 1));
}

}  // namespace

int main() {
  constexpr int kSkipped = 77;
  if (!kCanCount) return kSkipped;
  the_count_sees_the_heap();
  for (const bool duplicate_a_variable : {false, true}) {
    fixed_solve<2, 2>(duplicate_a_variable);
    fixed_solve<4, 4>(duplicate_a_variable);
    fixed_solve<16, 16>(duplicate_a_variable);
  }
  streams(1, 1);
  streams(2, 4);
  streams(9, 20);
  return check::report();
}
