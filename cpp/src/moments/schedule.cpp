#include "moments/schedule.hpp"

namespace gaussib {

Schedule::Schedule(const Stacking& stacking)
    : window_nanoseconds_(0.025 * static_cast<double>((stacking.slots() + 16) *
                                                      std::max<Index>(stacking.columns(), 3))),
      task_windows_(std::max<Index>(2 * chunk_size(window_nanoseconds_), 1024)) {}

void Schedule::add(Index block, Run run) {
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

void Schedule::run(Summary& summary, int threads) {
  if (runs_.empty()) return;
  const ThreadLimit limit(threads);
  const auto is_shorter = [](const Run& a, const Run& b) { return a.count < b.count; };
  summary.choose_level(*std::max_element(runs_.begin(), runs_.end(), is_shorter));
  // Tasks of one block must finish in turn, so neighbours in the queue belong to different ones.
  std::sort(tasks_.begin(), tasks_.end(), [](const Task& a, const Task& b) {
    return std::tie(a.turn, a.block) < std::tie(b.turn, b.block);
  });
  const auto count = static_cast<Index>(tasks_.size());
  const bool worth_threads = total_ > 2 * chunk_size(window_nanoseconds_);
  const Index workers = worth_threads ? std::min<Index>(count, available_threads()) : 1;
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
    summary.count(task.windows);
    ++turn;
    idle.push_back(space);
    turn_passed.notify_all();
  };
  parallel_for(count, 1, static_cast<int>(workers), [&](Index, Index) { take_task(); });
}

}  // namespace gaussib
