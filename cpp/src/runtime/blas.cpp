#include "runtime/blas.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include <mutex>
#include <string>

namespace gaussib::lapack {

namespace {

/// How one kind of BLAS is told its number of threads.
struct ThreadControl {
  int (*exchange)(int) = nullptr;  // MKL's, which sets the caller's own and returns the last
  int (*get)() = nullptr;
  void (*set)(int) = nullptr;
  bool is_global = false;  // Otherwise each thread has its own number.
};

Routines table{};
ThreadControl control;

// A global number is lowered by the first thread that holds it, and restored by the last.
std::mutex mutex;
int holders = 0;
int global_setting = 1;

ThreadControl find_control(void* library) {
  const auto find = [&](const std::string& name) { return dlsym(library, name.c_str()); };
  const auto pair = [&](const std::string& get, const std::string& set, bool is_global) {
    return ThreadControl{nullptr, reinterpret_cast<int (*)()>(find(get)),
                         reinterpret_cast<void (*)(int)>(find(set)), is_global};
  };
  if (void* exchange = find("MKL_Set_Num_Threads_Local")) {
    return {reinterpret_cast<int (*)(int)>(exchange)};
  }
  for (const std::string prefix : {"scipy_openblas", "openblas"}) {
    const auto threading = reinterpret_cast<int (*)()>(find(prefix + "_get_parallel"));
    if (threading == nullptr) continue;
    // Under OpenMP, OpenBLAS's own setter frees buffers that other threads' products are using.
    // That build obeys OpenMP's number instead, which belongs to the calling thread.
    constexpr int kOpenMp = 2;
    if (threading() == kOpenMp) return pair("omp_get_max_threads", "omp_set_num_threads", false);
    return pair(prefix + "_get_num_threads", prefix + "_set_num_threads", true);
  }
  return {};
}

}  // namespace

void use(const Routines& routines, void* library) {
  table = routines;
  control =
      is_present() ? find_control(library != nullptr ? library : RTLD_DEFAULT) : ThreadControl{};
  // A fork must not copy the mutex while another thread has it.
  [[maybe_unused]] static const int registered =
      pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); });
}

bool is_present() { return table.dgemm != nullptr; }

const Routines& routines() { return table; }

bool runs_own_threads() {
  return is_present() && control.exchange == nullptr && control.set == nullptr;
}

int hold_threads() {
  if (control.exchange != nullptr) return control.exchange(1);
  if (control.set == nullptr) return 0;
  if (!control.is_global) {
    const int setting = control.get();
    control.set(1);
    return setting;
  }
  const std::scoped_lock lock(mutex);
  if (holders++ == 0) {
    global_setting = control.get();
    control.set(1);
  }
  return 0;
}

void release_threads(int setting) {
  if (control.exchange != nullptr) control.exchange(setting);
  if (control.set == nullptr) return;
  if (!control.is_global) {
    control.set(setting);
    return;
  }
  const std::scoped_lock lock(mutex);
  if (--holders == 0) control.set(global_setting);
}

}  // namespace gaussib::lapack
