#include "moments/summary.hpp"

#include <algorithm>

namespace gaussib {
namespace {

const Stacking& checked(const Stacking& stacking, Index blocks) {
  constexpr Index kMostBlocks = 1024;
  if (blocks < 1 || blocks > kMostBlocks) {
    refuse("blocks must be from 1 to ", kMostBlocks, "; found ", blocks);
  }
  const double history =
      2 * static_cast<double>(stacking.windows().span()) * static_cast<double>(stacking.columns());
  require_memory(static_cast<double>(blocks + 3) * Block::capacity(stacking) + history,
                 "the windows' covariances",
                 "use shorter windows or fewer channels, and check that time is the first axis");
  return stacking;  // NOLINT(bugprone-return-const-ref-from-parameter): it is copied at once
}

}  // namespace

Summary::Summary(const Stacking& stacking, Index blocks)
    : stacking_(checked(stacking, blocks)),
      partition_(blocks),
      trial_means_(blocks > 1 ? stacking.channels_x() : 0, stacking.windows()),
      level_(Vector::Zero(stacking.columns())) {
  blocks_.reserve(static_cast<std::size_t>(blocks));
  for (Index i = 0; i < blocks; ++i) blocks_.emplace_back(stacking);
}

Counts Summary::counts() const {
  Counts all;
  for (const Block& each : blocks_) all.add(each.counts());
  return all;
}

void Summary::clear() {
  for (Block& each : blocks_) each.clear();
  partition_.clear();
  trial_means_.clear();
  notes = {};
  windows_ = 0;
}

void Summary::choose_level(const Run& run) {
  if (windows_ > 0) return;
  for (const Strip& strip : stacking_) {
    const Index last = run.count + strip.steps - 2;
    const Index probes = std::min<Index>(last + 1, 5);
    for (Index c = 0; c < strip.channels; ++c) {
      std::array<double, 5> some{kInfinity, kInfinity, kInfinity, kInfinity, kInfinity};
      std::size_t found = 0;
      for (Index i = 0; i < probes; ++i) {
        const Index row = run.first + strip.first + last * i / std::max<Index>(probes - 1, 1);
        const double sample = run.trial->source_of(strip)(row, c);
        if (!std::isnan(sample)) some[found++] = sample;  // A gap may lie between X and Y.
      }
      std::sort(some.begin(), some.end());
      const double low = some[(found - 1) / 2];
      const double high = some[found / 2];
      level_[strip.column + c] = std::abs(low) < std::abs(high) ? low : high;
    }
  }
}

void Summary::start_trial(Index group) {
  partition_.start_trial(group);
  trial_means_.end_trial();
}

void Summary::add_sums(Index slot, const Run* begin, const Run* end, LaggedProducts& summed) {
  writable(slot).add(begin, end, summed, level_);
}

void Summary::require_like(const Summary& other) const {
  if (!(stacking_ == other.stacking_) || capacity() != other.capacity()) {
    refuse("only moments with the same channels, past, future, lag and blocks can be merged");
  }
}

void Summary::append(const Summary& other, bool continues) {
  if (windows_ == 0) level_ = other.level_;
  const Vector change = other.level_ - level_;
  const auto add = [&](Index slot, Index theirs) {
    Block next = other.block(theirs);
    next.shift(change);
    writable(slot).add(next);
  };
  partition_.append(other.partition_, continues, [&](Index a, Index b) { join(a, b); }, add);
  trial_means_.append(other.trial_means_);
  windows_ += other.windows_;
  notes.trials += other.notes.trials;
  notes.dropped += other.notes.dropped;
  notes.resolution = std::max(notes.resolution, other.notes.resolution);
  notes.simultaneous_trials += other.notes.simultaneous_trials;
}

WindowCovariances Summary::covariances(const Windows& used, const std::vector<Index>& slots,
                                       Block& work) const {
  work.clear();
  for (const Index slot : slots) work.add(block(slot));
  return {work, stacking_, used, level_, notes.resolution};
}

WindowCovariances Summary::covariances(const Windows& used) const {
  if (windows_ < 2) refuse("a covariance needs at least 2 windows; found ", windows_);
  Block work(stacking_);
  std::vector<Index> slots;
  for (const Partition::Entry& entry : partition_) slots.push_back(entry.slot);
  WindowCovariances whole = covariances(used, slots, work);
  if (const Index column = whole.drowned_column; column >= 0) {
    const bool of_target = stacking_.has_target() && column >= stacking_.channels_x();
    refuse("channel ",
           of_target ? column - stacking_.channels_x() : column % stacking_.channels_x(), " of ",
           of_target ? "target" : "series", " is near ", level_[column],
           " in the first rows that were added, so far from the rest that their variance is lost "
           "in its rounding; mark glitches and fill values with NaN");
  }
  return whole;
}

void Summary::transfer(Archive& archive) {
  archive.count("ended_trials", notes.trials);
  archive.count("dropped_windows", notes.dropped);
  archive.count("simultaneous_trials", notes.simultaneous_trials);
  archive.number("resolution", notes.resolution);
  archive.numbers("level", level_.data(), level_.size());
  partition_.transfer(archive);
  for (const Partition::Entry& entry : partition_) {
    writable(entry.slot).transfer(archive);
    if (!archive.is_reading()) continue;
    partition_.set_windows(&entry - partition_.begin(), block(entry.slot).windows());
    windows_ += block(entry.slot).windows();
  }
  trial_means_.transfer(archive);
}

void Summary::join(Index into, Index from) {
  if (block(from).windows() == 0) return;
  writable(into).add(block(from));
  writable(from).clear();
}

}  // namespace gaussib
