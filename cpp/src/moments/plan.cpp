#include "moments/plan.hpp"

#include "moments/schedule.hpp"

namespace gaussib {

void Plan::add(const Run& run) {
  const auto joined = [&](Index into, Index from) {
    for (const Run& moved : runs_in(from)) place(into, moved);
    runs_in(from).clear();
  };
  summary_.distribute(run, [&](Index slot, const Run& part) { place(slot, part); }, joined);
}

void Plan::add_in_time(const Run& run) {
  summary_.distribute_in_time(run, [&](Index slot, const Run& part) { place(slot, part); });
}

void Plan::run(int threads) {
  Schedule schedule(summary_.stacking());
  for (Index slot = 0; slot < summary_.capacity(); ++slot) {
    for (const Run& each : runs_in(slot)) schedule.add(slot, each);
  }
  schedule.run(summary_, threads);
}

void Plan::place(Index slot, const Run& run) {
  std::vector<Run>& runs = runs_in(slot);
  if (!runs.empty() && runs.back().trial == run.trial &&
      runs.back().first + runs.back().count == run.first) {
    runs.back().count += run.count;
  } else {
    runs.push_back(run);
  }
}

}  // namespace gaussib
