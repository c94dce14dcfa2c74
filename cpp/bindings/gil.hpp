// Computing without the GIL.
#pragma once

#include <pybind11/pybind11.h>

#include <chrono>
#include <thread>
#include <utility>

#include "runtime/parallel.hpp"

namespace gaussib::python {

/// Binds SciPy's BLAS and LAPACK, once. Importing them is slow, so it waits for the first call.
void load_lapack();

/// Like pybind11's gil_scoped_release, which aborts the process if a daemon thread is in it at
/// exit.
class Released {
 public:
  Released() : outer_(std::exchange(current_, this)), state_(PyEval_SaveThread()) {}
  ~Released() {
    take_gil();
    current_ = outer_;
  }
  Released(const Released&) = delete;
  Released& operator=(const Released&) = delete;

  /// Calls work() with the GIL, on a thread that may have released it.
  template <class Work>
  static void with_gil(const Work& work) {
    if (current_ == nullptr) {
      const pybind11::gil_scoped_acquire acquire;
      work();
      return;
    }
    const Held held;
    work();
  }

 private:
  struct Held {
    const Released* released = std::exchange(current_, nullptr);

    Held() { released->take_gil(); }
    ~Held() {
      current_ = released;
      PyEval_SaveThread();
    }
    Held(const Held&) = delete;
    Held& operator=(const Held&) = delete;
  };

  // At exit, Python before 3.14 ends a thread that asks for the GIL by unwinding its stack, which
  // would run destructors without the GIL. The thread waits here instead, as it does in 3.14.
  void take_gil() const {
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
    }
  }

  static inline thread_local const Released* current_ = nullptr;
  const Released* outer_;
  PyThreadState* state_;
};

/// Every call into the core goes through this.
template <class Work>
auto without_gil(const Work& work) {
  load_lapack();
  const Released released;
  const ThreadLimit whole_call(0);
  return work();
}

}  // namespace gaussib::python
