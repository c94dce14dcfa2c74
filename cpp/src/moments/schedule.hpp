// Sums many runs on many threads, in an order that does not depend on the thread count.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <tuple>
#include <vector>

#include "moments/summary.hpp"

namespace gaussib {

/// Runs, cut and grouped into tasks that each belong to one block.
class Schedule {
 public:
  explicit Schedule(const Stacking& stacking);

  /// A block's runs must come together.
  void add(Index block, Run run);

  /// If this is interrupted, the summary's blocks hold whole tasks.
  void run(Summary& summary, int threads);

 private:
  struct Task {
    Index block;
    Index turn;  // among its block's tasks
    std::size_t begin;
    std::size_t end;
    Index windows;
  };

  double window_nanoseconds_;
  Index task_windows_;
  Index total_ = 0;
  std::vector<Run> runs_;
  std::vector<Task> tasks_;
};

}  // namespace gaussib
