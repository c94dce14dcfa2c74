// All that is remembered of a recording: a few blocks of sums, whatever its length.
#pragma once

#include <vector>

#include "moments/covariances.hpp"
#include "moments/partition.hpp"
#include "moments/trial_means.hpp"

namespace gaussib {

/// Blocks are kept in numbered slots, and the partition says what each holds. Only the constructor,
/// new groups, merging and covariances() allocate.
class Summary {
 public:
  Summary(const Stacking& stacking, Index blocks);

  const Stacking& stacking() const { return stacking_; }
  const Partition& partition() const { return partition_; }
  const TrialMeans& trial_means() const { return trial_means_; }
  Index capacity() const { return partition_.capacity(); }
  const Block& block(Index slot) const { return blocks_[static_cast<std::size_t>(slot)]; }
  Index windows() const { return windows_; }

  /// Of all the blocks together.
  Counts counts() const;

  /// What is subtracted from each column's samples, so that an offset costs no digits.
  const Vector& level() const { return level_; }

  void clear();

  /// Takes a typical sample of this run as the level, unless windows have been summed already.
  void choose_level(const Run& run);

  /// The next runs belong to a new trial.
  void start_trial(Index group);

  /// Finds the blocks for the next run of the open trial, and calls place(slot, Run) on its parts.
  /// joined(into, from) hears of each slot whose windows move to another.
  template <class Place, class Joined>
  void distribute(Run run, const Place& place, const Joined& joined) {
    trial_means_.add(run);
    const auto join_slots = [&](Index into, Index from) {
      join(into, from);
      joined(into, from);
    };
    for (const Index end = run.first + run.count; run.first < end; run.first += run.count) {
      const Partition::Part part = partition_.take(end - run.first, join_slots);
      run.count = part.windows;
      place(part.slot, run);
    }
  }

  /// The same for a trial that shares its clock with others: block i takes the i-th part of it.
  template <class Place>
  void distribute_in_time(const Run& run, const Place& place) {
    trial_means_.add(run);
    const Index count = stacking_.windows().count_in(run.trial->series.length);
    for (Index i = 0; i < capacity(); ++i) {
      const Index first = std::max(run.first, count * i / capacity());
      const Index end = std::min(run.first + run.count, count * (i + 1) / capacity());
      if (first < end)
        place(partition_.take_stretch(i, end - first), {run.trial, first, end - first});
    }
  }

  /// Placed runs are taken in by both of these steps. Threads may take the first at once for
  /// different slots.
  void add_sums(Index slot, const Run* begin, const Run* end, LaggedProducts& summed);
  void count(Index windows) { windows_ += windows; }

  /// Refuses a summary that cannot be appended.
  void require_like(const Summary& other) const;

  /// Appends another summary's blocks. Its first trial may continue the open one.
  void append(const Summary& other, bool continues);

  /// Of the blocks in these slots. `work` is any block of this stacking.
  WindowCovariances covariances(const Windows& used, const std::vector<Index>& slots,
                                Block& work) const;

  /// Of all the windows.
  WindowCovariances covariances(const Windows& used) const;

  void transfer(Archive& archive);

  struct Notes {
    Index trials = 0;               // before the one that can be extended
    Index dropped = 0;              // windows that touched a gap
    Index simultaneous_trials = 0;  // each of which was cut at every boundary between blocks
    double resolution = kEpsilon;   // of the coarsest type that samples came in
  };
  Notes notes;

 private:
  Block& writable(Index slot) { return blocks_[static_cast<std::size_t>(slot)]; }
  void join(Index into, Index from);

  Stacking stacking_;
  Partition partition_;
  TrialMeans trial_means_;
  std::vector<Block> blocks_;
  Vector level_;
  Index windows_ = 0;
};

}  // namespace gaussib
