#include "runtime/crew.hpp"

#include <algorithm>

namespace gaussib {

Crew::~Crew() {
  {
    const std::scoped_lock lock(mutex_);
    dismissed_ = true;
  }
  offered_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Crew::run(Index parts, const std::function<void(Index)>& work) {
  Job job{work, parts - 1, parts - 1};
  std::unique_lock lock(mutex_);
  offers_.push_back(&job);
  demand_ += static_cast<std::size_t>(parts - 1);
  try {
    while (threads_.size() < demand_) threads_.emplace_back([this] { serve(); });
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): fewer threads do all the work
  }
  lock.unlock();
  for (Index part = 1; part < parts; ++part) offered_.notify_one();
  work(0);
  lock.lock();
  while (job.untaken > 0) do_part(job, lock);
  finished_.wait(lock, [&] { return job.unfinished == 0; });
}

void Crew::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    offered_.wait(lock, [this] { return !offers_.empty() || dismissed_; });
    if (dismissed_) return;
    do_part(*offers_.back(), lock);
  }
}

void Crew::do_part(Job& job, std::unique_lock<std::mutex>& lock) {
  const Index part = job.untaken--;
  if (job.untaken == 0) offers_.erase(std::find(offers_.begin(), offers_.end(), &job));
  lock.unlock();
  job.work(part);
  lock.lock();
  --demand_;
  if (--job.unfinished == 0) finished_.notify_all();
}

}  // namespace gaussib
