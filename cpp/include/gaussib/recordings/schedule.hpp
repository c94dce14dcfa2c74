// Sums many runs on many threads, in an order that does not depend on the thread count.
#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <vector>

#include "gaussib/recordings/summary.hpp"

namespace gaussib {

/// Runs, cut and grouped into tasks that each belong to one block.
class Schedule {
 public:
  explicit Schedule(const Stacking& stacking)
      : window_nanoseconds_(0.025 * static_cast<double>((stacking.slots() + 16) *
                                                        std::max<Index>(stacking.columns(), 3))),
        task_windows_(std::max<Index>(2 * chunk_size(window_nanoseconds_), 1024)) {}

  void add(Index block, Run run) {
    total_ += run.count;
    while (run.count > 0) {
      if (tasks_.empty() || tasks_.back().block != block ||
          tasks_.back().windows >= task_windows_) {
        tasks_.push_back({block, runs_.size(), runs_.size(), 0});
      }
      Task& task = tasks_.back();
      const Index room = task_windows_ - task.windows;
      const Index count = run.count <= room + task_windows_ / 2 ? run.count : room;
      runs_.push_back({run.trial, run.first, count});
      task.end = runs_.size();
      task.windows += count;
      run.first += count;
      run.count -= count;
    }
  }

  /// If this is interrupted, the summary holds whole tasks from the start.
  void run(Summary& summary, int threads) const {
    if (runs_.empty()) return;
    summary.choose_level(runs_.front());
    const auto count = static_cast<Index>(tasks_.size());
    const bool worth_threads = total_ > 2 * chunk_size(window_nanoseconds_);
    const Index workers = worth_threads ? std::min<Index>(count, thread_limit(threads)) : 1;
    std::vector<LaggedProducts> spaces;
    std::vector<LaggedProducts*> idle;
    spaces.reserve(static_cast<std::size_t>(workers));
    for (Index i = 0; i < workers; ++i) {
      idle.push_back(&spaces.emplace_back(summary.stacking(), total_));
    }

    std::mutex mutex;
    std::condition_variable turn_passed;
    Index turn = 0;
    Index started = 0;
    // Tasks start in order and never throw, so every one that starts passes the turn on.
    parallel_for(count, 1, static_cast<int>(workers), [&](Index /*begin*/, Index /*end*/) {
      std::unique_lock lock(mutex);
      const Index i = started++;
      const Task& task = tasks_[static_cast<std::size_t>(i)];
      const Run* begin = runs_.data() + task.begin;
      const Run* end = runs_.data() + task.end;
      LaggedProducts* space = idle.back();
      idle.pop_back();
      lock.unlock();
      space->sum(begin, end, summary.level());
      lock.lock();
      turn_passed.wait(lock, [&] { return turn == i; });
      lock.unlock();
      summary.add(task.block, begin, end, *space);
      lock.lock();
      ++turn;
      idle.push_back(space);
      turn_passed.notify_all();
    });
  }

 private:
  struct Task {
    Index block;
    std::size_t begin;
    std::size_t end;
    Index windows;
  };

  static int thread_limit(int threads) { return threads > 0 ? threads : default_threads(); }

  double window_nanoseconds_;
  Index task_windows_;
  Index total_ = 0;
  std::vector<Run> runs_;
  std::vector<Task> tasks_;
};

}  // namespace gaussib
