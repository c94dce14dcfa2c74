// Finds the block in which each of many runs will end up, so that it is summed straight into it.
#pragma once

#include <vector>

#include "moments/summary.hpp"

namespace gaussib {

/// Runs are placed in order, and then summed together.
class Plan {
 public:
  explicit Plan(Summary& summary)
      : summary_(summary), runs_(static_cast<std::size_t>(summary.capacity())) {}

  /// As Summary::distribute and Summary::distribute_in_time.
  void add(const Run& run);
  void add_in_time(const Run& run);

  void run(int threads);

 private:
  std::vector<Run>& runs_in(Index slot) { return runs_[static_cast<std::size_t>(slot)]; }
  void place(Index slot, const Run& run);

  Summary& summary_;
  std::vector<std::vector<Run>> runs_;
};

}  // namespace gaussib
