// The one policy for threads: they are gaussib's own, and are started and joined within a call, so
// that a later fork finds none. The BLAS never uses its own threads for gaussib (see SerialBlas);
// linalg/backend.cpp shares large operations out instead.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>

namespace gaussib {

using Index = std::ptrdiff_t;

/// Called between pieces of long work, on the thread that started it. It may throw to stop it.
inline std::atomic<void (*)()> interrupt_hook{nullptr};

void check_interrupt();

/// While one is alive and `wanted`, this thread leaves the hook alone, as worker threads do.
class Uninterrupted {
 public:
  explicit Uninterrupted(bool wanted);
  ~Uninterrupted();
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;

 private:
  bool before_;
};

/// The CPUs that this process may run on, capped by its cgroup's quota, and by OMP_NUM_THREADS,
/// which joblib's workers set.
int default_threads();

/// How many threads work that starts here may use, its own included.
int available_threads();

/// While one is alive, all that this thread starts uses at most `threads` threads: loops, products
/// and factorisations. 0 adds no limit. A call that takes `threads` begins with one.
class ThreadLimit {
 public:
  explicit ThreadLimit(int threads);
  ~ThreadLimit();
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;

 private:
  int before_;
};

/// While one is alive, the BLAS runs this thread's calls on this thread. That lasts until the
/// outermost ThreadLimit ends, so that a series of calls changes the BLAS's setting once.
class SerialBlas {
 public:
  SerialBlas();

 private:
  ThreadLimit scope_{0};
};

/// How many items make a chunk worth a thread, when one takes about `nanoseconds`.
inline Index chunk_size(double nanoseconds) {
  constexpr double kChunkNanoseconds = 2e5;
  return static_cast<Index>(kChunkNanoseconds / std::max(nanoseconds, 1.0)) + 1;
}

namespace detail {
void run_chunks(Index count, Index chunk, const std::function<void(Index, Index)>& body);
}

/// Calls body(begin, end) over [0, count) in chunks, on at most `threads` threads (0: all that are
/// available). Loops within share the threads that are left over. Neither the chunks nor the
/// refusal that surfaces, the earliest, depend on the thread count.
template <class Body>
void parallel_for(Index count, Index chunk, int threads, const Body& body) {
  const ThreadLimit limit(threads);
  if (count > chunk) {
    detail::run_chunks(count, chunk, std::cref(body));
  } else if (count > 0) {
    body(Index{0}, count);
  }
}

}  // namespace gaussib
