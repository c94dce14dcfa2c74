// Threads that are joined within the call, so that a later fork finds none.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <exception>
#include <functional>
#include <list>
#include <mutex>
#include <stdexcept>
#include <system_error>
#include <thread>

#include "runtime/matrix.hpp"

#ifdef __linux__
#include <pthread.h>
#include <sched.h>
#endif

namespace gaussib {

/// Called between pieces of long work, on the thread that started it. It may throw to stop it.
inline std::atomic<void (*)()> interrupt_hook{nullptr};

namespace detail {
inline thread_local bool defers_interrupts = false;
inline thread_local bool is_in_parallel_loop = false;
}  // namespace detail

inline void check_interrupt() {
  const auto hook = interrupt_hook.load(std::memory_order_relaxed);
  if (hook != nullptr && !detail::defers_interrupts) hook();
}

/// While one is alive and `wanted`, this thread leaves the hook alone, as helper threads do.
class Uninterrupted {
 public:
  explicit Uninterrupted(bool wanted) { detail::defers_interrupts = before_ || wanted; }
  ~Uninterrupted() { detail::defers_interrupts = before_; }
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;

 private:
  bool before_ = detail::defers_interrupts;
};

/// The CPUs that this process may run on, capped by OMP_NUM_THREADS, which joblib's workers set.
inline int default_threads() {
  long count = std::thread::hardware_concurrency();
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) count = CPU_COUNT(&allowed);
#endif
  if (const char* text = std::getenv("OMP_NUM_THREADS")) {
    const long cap = std::strtol(text, nullptr, 10);
    if (cap > 0) count = std::min(count, cap);
  }
  return static_cast<int>(std::max(count, 1L));
}

/// A thread that is joined on destruction. If the system has none to give, `work` does not run.
class Helper {
 public:
  template <class Work>
  explicit Helper(const Work& work) {
    const std::scoped_lock placing(mutex_);
    try {
      thread_ = std::thread([this, work] {
        {
          const std::scoped_lock placed(mutex_);
        }
        const Uninterrupted helping(true);
        work();
      });
      move_off_this_cpu();
    } catch (const std::system_error&) {
      return;
    }
  }
  ~Helper() {
    if (thread_.joinable()) thread_.join();
  }
  Helper(const Helper&) = delete;
  Helper& operator=(const Helper&) = delete;

 private:
  // Linux often queues a new thread behind its parent for milliseconds, while another CPU idles.
  void move_off_this_cpu() {
#ifdef __linux__
    cpu_set_t allowed;
    const int here = sched_getcpu();
    if (here < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
    cpu_set_t others = allowed;
    CPU_CLR(here, &others);
    pthread_setaffinity_np(thread_.native_handle(), sizeof others, &others);
    pthread_setaffinity_np(thread_.native_handle(), sizeof allowed, &allowed);
#endif
  }

  std::mutex mutex_;
  std::thread thread_;
};

/// How many items make a chunk worth a thread, when one takes about `nanoseconds`.
inline Index chunk_size(double nanoseconds) {
  constexpr double kChunkNanoseconds = 2e5;
  return static_cast<Index>(kChunkNanoseconds / std::max(nanoseconds, 1.0)) + 1;
}

namespace detail {

inline void run_chunks(Index count, Index chunk, int threads,
                       const std::function<void(Index, Index)>& body) {
  constexpr Index kMostThreads = 1024;
  const Index chunks = (count + chunk - 1) / chunk;
  const bool nested = is_in_parallel_loop;
  const Index wanted = threads > 0 ? threads : default_threads();
  const Index workers = nested ? 1 : std::min({wanted, chunks, kMostThreads});

  // Consecutive tickets lie far apart, so that threads do not fault in the same huge page.
  const Index stripe = (chunks + workers - 1) / workers;
  std::atomic<Index> next_ticket{0};
  std::atomic<Index> limit{chunks};  // the earliest chunk that has failed
  std::mutex mutex;
  std::exception_ptr failure;
  const auto record = [&](Index failed) {
    const std::scoped_lock lock(mutex);
    if (failed >= limit) return;
    limit = failed;
    failure = std::current_exception();
  };
  const auto work = [&] {
    is_in_parallel_loop = true;
    for (Index ticket = next_ticket++; ticket < stripe * workers; ticket = next_ticket++) {
      const Index i = ticket % workers * stripe + ticket / workers;
      if (i >= limit) continue;
      try {
        body(i * chunk, std::min(count, (i + 1) * chunk));
        check_interrupt();
      } catch (const std::invalid_argument&) {
        record(i);  // Earlier chunks still run, in case one of them is refused too.
      } catch (...) {
        record(-1);
      }
    }
  };

  {
    std::list<Helper> helpers;
    for (Index i = 1; i < workers; ++i) helpers.emplace_back(work);
    work();
  }
  is_in_parallel_loop = nested;
  if (failure) std::rethrow_exception(failure);
}

}  // namespace detail

/// Calls body(begin, end) over [0, count) in chunks, on `threads` threads (0: the default).
/// Neither the chunks nor the refusal that surfaces, the earliest, depend on the thread count.
template <class Body>
void parallel_for(Index count, Index chunk, int threads, const Body& body) {
  if (count > chunk) {
    detail::run_chunks(count, chunk, threads, std::cref(body));
  } else if (count > 0) {
    body(Index{0}, count);
  }
}

}  // namespace gaussib
