// The threads of one call. They start when first needed, sleep between jobs, and end with the call.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "runtime/parallel.hpp"

namespace gaussib {

/// Calls work(part) for each part side by side, on the crew of the outermost ThreadLimit. The
/// caller does part 0, and then any that no other thread has begun, so a busy machine slows it only
/// to one thread. `work` must not throw.
void run_parts(Index parts, const std::function<void(Index)>& work);

class Crew {
 public:
  Crew() = default;
  ~Crew();
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;

  /// As run_parts. A part may call it again.
  void run(Index parts, const std::function<void(Index)>& work);

 private:
  struct Job {
    const std::function<void(Index)>& work;
    Index untaken;
    Index unfinished;
  };

  void serve();
  void do_part(Job& job, std::unique_lock<std::mutex>& lock);

  std::mutex mutex_;
  std::condition_variable offered_;
  std::condition_variable finished_;
  std::vector<Job*> offers_;  // the jobs that have untaken parts
  std::size_t demand_ = 0;    // the parts of all jobs that are unfinished
  bool dismissed_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace gaussib
