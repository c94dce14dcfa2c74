// A second thread for steps too short to start one for.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <thread>
#include <utility>

#include "runtime/parallel.hpp"

namespace gaussib {

/// Runs job(0) and job(1) side by side, many times over. The partner waits by spinning, and a half
/// that it has not begun is taken back, so a busy machine slows the caller only to one thread.
class Partner {
 public:
  /// `job` must not throw. With one thread, or inside a parallel loop, the caller does both halves.
  Partner(std::function<void(int)> job, int threads) : job_(std::move(job)) {
    if (detail::is_in_parallel_loop || (threads > 0 ? threads : default_threads()) < 2) return;
    helper_.emplace([this] { serve(); });
  }

  ~Partner() { dismiss(); }
  Partner(const Partner&) = delete;
  Partner& operator=(const Partner&) = delete;

  void run_both() {
    state_.store(State::offered, std::memory_order_release);
    job_(0);
    take_offer();
    for (int spins = 0; state_.load(std::memory_order_acquire) != State::idle;) wait(spins);
  }

  /// Ends the thread. run_both() still works.
  void dismiss() {
    dismissed_ = true;
    helper_.reset();
  }

 private:
  enum class State : std::uint8_t { idle, offered, taken };

  bool take_offer() {
    State expected = State::offered;
    if (state_.load(std::memory_order_relaxed) != expected ||
        !state_.compare_exchange_strong(expected, State::taken)) {
      return false;
    }
    job_(1);
    state_.store(State::idle, std::memory_order_release);
    return true;
  }

  void serve() {
    for (int spins = 0; !dismissed_; wait(spins)) {
      if (take_offer()) spins = 0;
    }
  }

  static void wait(int& spins) {
    constexpr int kPatience = 50000;
    if (spins < kPatience) {
      ++spins;
    } else {
      std::this_thread::yield();
    }
  }

  std::function<void(int)> job_;
  std::atomic<State> state_{State::idle};
  std::atomic<bool> dismissed_{false};
  std::optional<Helper> helper_;
};

}  // namespace gaussib
