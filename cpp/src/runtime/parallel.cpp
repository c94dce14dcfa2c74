#include "runtime/parallel.hpp"

#include <cmath>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <utility>

#include "runtime/blas.hpp"
#include "runtime/cgroup.hpp"
#include "runtime/crew.hpp"

#ifdef __linux__
#include <sched.h>
#endif

namespace gaussib {

namespace {

struct ThreadState {
  int limit = 0;   // 0 is none
  int scopes = 0;  // the ThreadLimits that are alive
  bool defers_interrupts = false;
  Crew* crew = nullptr;  // owned by the outermost ThreadLimit of the thread that made the call
  bool holds_blas = false;
  int blas_setting = 0;  // from before it was held
};

thread_local ThreadState state;

}  // namespace

void check_interrupt() {
  const auto hook = interrupt_hook.load(std::memory_order_relaxed);
  if (hook != nullptr && !state.defers_interrupts) hook();
}

Uninterrupted::Uninterrupted(bool wanted) : before_(state.defers_interrupts) {
  state.defers_interrupts = before_ || wanted;
}

Uninterrupted::~Uninterrupted() { state.defers_interrupts = before_; }

int default_threads() {
  static const double quota = std::ceil(cgroup_limits().cpus);
  long count = 0;
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) count = CPU_COUNT(&allowed);
#endif
  if (count == 0) count = std::thread::hardware_concurrency();
  if (quota < static_cast<double>(count)) count = static_cast<long>(quota);
  if (const char* text = std::getenv("OMP_NUM_THREADS")) {
    const long cap = std::strtol(text, nullptr, 10);
    if (cap > 0) count = std::min(count, cap);
  }
  return static_cast<int>(std::max(count, 1L));
}

int available_threads() { return state.limit > 0 ? state.limit : default_threads(); }

ThreadLimit::ThreadLimit(int threads) {
  ThreadState& own = state;
  before_ = own.limit;
  if (threads > 0 && (before_ == 0 || threads < before_)) own.limit = threads;
  ++own.scopes;
}

ThreadLimit::~ThreadLimit() {
  ThreadState& own = state;
  own.limit = before_;
  if (--own.scopes > 0) return;
  delete std::exchange(own.crew, nullptr);
  if (std::exchange(own.holds_blas, false)) lapack::release_threads(own.blas_setting);
}

SerialBlas::SerialBlas() {
  if (!std::exchange(state.holds_blas, true)) state.blas_setting = lapack::hold_threads();
}

void run_parts(Index parts, const std::function<void(Index)>& work) {
  if (parts == 1) {
    work(0);
    return;
  }
  const ThreadLimit whole_job(0);
  if (state.crew == nullptr) state.crew = new Crew;
  Crew* const crew = state.crew;
  const ThreadState* const caller = &state;
  crew->run(parts, [&](Index part) {
    const Uninterrupted deferring(&state != caller);
    const ThreadLimit own_part(0);
    Crew* const before = std::exchange(state.crew, crew);
    work(part);
    state.crew = before;
  });
}

void detail::run_chunks(Index count, Index chunk, const std::function<void(Index, Index)>& body) {
  constexpr Index kMostThreads = 1024;
  const Index chunks = (count + chunk - 1) / chunk;
  const Index threads = std::min<Index>(available_threads(), kMostThreads);
  const Index workers = std::min(threads, chunks);

  // Consecutive tickets lie far apart, so that threads do not fault in the same huge page.
  const Index stripe = (chunks + workers - 1) / workers;
  std::atomic<Index> next_ticket{0};
  std::atomic<Index> first_failed{chunks};
  std::mutex mutex;
  std::exception_ptr failure;
  const auto record = [&](Index failed) {
    const std::scoped_lock lock(mutex);
    if (failed >= first_failed) return;
    first_failed = failed;
    failure = std::current_exception();
  };
  run_parts(workers, [&](Index /*worker*/) {
    const ThreadLimit share(static_cast<int>(threads / workers));
    for (Index ticket = next_ticket++; ticket < stripe * workers; ticket = next_ticket++) {
      const Index i = ticket % workers * stripe + ticket / workers;
      if (i >= first_failed) continue;
      try {
        body(i * chunk, std::min(count, (i + 1) * chunk));
        check_interrupt();
      } catch (const std::invalid_argument&) {
        record(i);  // Earlier chunks still run, in case one of them is refused too.
      } catch (...) {
        record(-1);
      }
    }
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace gaussib
