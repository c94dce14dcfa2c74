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
  explicit Schedule(const Stacking& stacking)
      : window_nanoseconds_(0.025 * static_cast<double>((stacking.slots() + 16) *
                                                        std::max<Index>(stacking.columns(), 3))),
        task_windows_(std::max<Index>(2 * chunk_size(window_nanoseconds_), 1024)) {}

  /// Blocks must come in order.
  void add(Index block, Run run) {
    total_ += run.count;
    while (run.count > 0) {
      const bool same_block = !tasks_.empty() && tasks_.back().block == block;
      if (!same_block || tasks_.back().windows >= task_windows_) {
        tasks_.push_back({block, same_block ? tasks_.back().turn + 1 : 0, runs_.size(), 0, 0});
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

  /// If this is interrupted, the summary's blocks hold whole tasks.
  void run(Summary& summary, int threads) {
    if (runs_.empty()) return;
    const auto is_shorter = [](const Run& a, const Run& b) { return a.count < b.count; };
    summary.choose_level(*std::max_element(runs_.begin(), runs_.end(), is_shorter));
    // Tasks of one block must finish in turn, so neighbours in the queue belong to different ones.
    std::sort(tasks_.begin(), tasks_.end(), [](const Task& a, const Task& b) {
      return std::tie(a.turn, a.block) < std::tie(b.turn, b.block);
    });
    const auto count = static_cast<Index>(tasks_.size());
    const bool worth_threads = total_ > 2 * chunk_size(window_nanoseconds_);
    const Index workers = worth_threads ? std::min<Index>(count, thread_limit(threads)) : 1;
    std::vector<LaggedProducts> spaces;
    std::vector<LaggedProducts*> idle;
    spaces.reserve(static_cast<std::size_t>(workers));
    idle.reserve(spaces.capacity());
    for (Index i = 0; i < workers; ++i) {
      idle.push_back(&spaces.emplace_back(summary.stacking(), total_));
    }

    std::mutex mutex;
    std::condition_variable turn_passed;
    std::vector<Index> turns(static_cast<std::size_t>(summary.capacity()));
    std::size_t started = 0;
    // Tasks start in order and never throw, so every one that starts passes its block's turn on.
    const auto take_task = [&] {
      std::unique_lock lock(mutex);
      const Task& task = tasks_[started++];
      const Run* begin = runs_.data() + task.begin;
      const Run* end = runs_.data() + task.end;
      Index& turn = turns[static_cast<std::size_t>(task.block)];
      LaggedProducts* space = idle.back();
      idle.pop_back();
      lock.unlock();
      space->sum(begin, end, summary.level());
      lock.lock();
      turn_passed.wait(lock, [&] { return turn == task.turn; });
      lock.unlock();
      summary.add_sums(task.block, begin, end, *space);
      lock.lock();
      summary.count(task.block, task.windows, *space);
      ++turn;
      idle.push_back(space);
      turn_passed.notify_all();
    };
    parallel_for(count + 1, 1, static_cast<int>(workers), [&](Index i, Index /*end*/) {
      if (i > 0) {
        take_task();
      } else {
        for (const Run& each : runs_) summary.follow(each);
      }
    });
  }

 private:
  struct Task {
    Index block;
    Index turn;  // among its block's tasks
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
