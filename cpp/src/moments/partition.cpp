#include "moments/partition.hpp"

#include <utility>

namespace gaussib {

Partition::Partition(Index capacity) : entries_(static_cast<std::size_t>(capacity)) { clear(); }

void Partition::clear() {
  for (Index i = 0; i < capacity(); ++i) at(i) = {i, 0, 0};
  groups_.clear();
  used_ = units_ = 0;
  length_ = 1;
  start_trial(kOwnGroup);
}

void Partition::start_trial(Index group) {
  group_ = group;
  const auto known = groups_.find(group);
  resume(known == groups_.end() ? -1 : known->second);
}

Index Partition::take_stretch(Index stretch, Index windows) {
  if (used_ < capacity() || at(used_ - 1).unit > 0) {
    for (Entry& entry : entries_) entry.unit = 0;
    used_ = capacity();
    units_ = std::max<Index>(units_, 1);
  }
  at(stretch).windows += windows;
  length_ = std::max(length_, at(stretch).windows);
  return at(stretch).slot;
}

void Partition::transfer(Archive& archive) {
  archive.count("used_blocks", used_, 0, capacity());
  archive.count("units", units_, std::min<Index>(used_, 1));
  for (Index i = 0; i < used_; ++i) {
    archive.count("block_units", at(i).unit, i > 0 ? at(i - 1).unit : 0, i > 0 ? units_ - 1 : 0);
  }
  archive.count("block_length", length_, 1);
  archive.count("open_group", group_, kOwnGroup);
  archive.count("open_unit", unit_, -1, used_ > 0 ? units_ - 1 : -1);
  archive.count("open_room", room_, 0, unit_ < 0 ? 0 : Archive::kLargestCount);
  if (archive.is_reading() && unit_ >= 0) open_ = last_block_of(unit_);

  const Index groups = archive.counted("groups", static_cast<Index>(groups_.size()));
  std::vector<std::pair<Index, Index>> pairs(groups_.begin(), groups_.end());
  for (Index i = 0; i < groups; ++i) {
    auto& [group, unit] =
        archive.is_reading() ? pairs.emplace_back() : pairs[static_cast<std::size_t>(i)];
    archive.count("group_labels", group);
    archive.count("group_units", unit, 0, used_ > 0 ? units_ - 1 : -1);
  }
  groups_.insert(pairs.begin(), pairs.end());
}

Index Partition::new_unit(Index group) {
  if (group != kOwnGroup) groups_[group] = units_;
  return units_++;
}

// Our unit for the groups and trials in their unit: `ours`, or that of a group that both know.
Index Partition::adopt_unit(const Partition& other, Index theirs, Index ours) {
  const auto is_there = [&](Index unit) {
    return other.begin()[other.last_block_of(unit)].unit == theirs;
  };
  for (const auto& [group, unit] : other.groups_) {
    const auto known = groups_.find(group);
    if (ours < 0 && known != groups_.end() && is_there(unit)) ours = known->second;
  }
  ours = ours < 0 ? new_unit(kOwnGroup) : at(last_block_of(ours)).unit;
  for (const auto& [group, unit] : other.groups_) {
    if (is_there(unit)) groups_.emplace(group, ours);
  }
  return ours;
}

Index Partition::last_block_of(Index unit) const {
  const auto is_before = [](Index number, const Entry& entry) { return number < entry.unit; };
  return std::upper_bound(begin(), end(), unit, is_before) - begin() - 1;
}

void Partition::resume(Index unit) {
  unit_ = -1;
  room_ = 0;
  if (unit < 0) return;
  open_ = last_block_of(unit);
  unit_ = at(open_).unit;
  room_ = std::max<Index>(length_ - at(open_).windows, 0);
}

// Two parts of one unit may be joined, and so may two blocks that each hold only whole units.
Index Partition::shortest_pair() const {
  const Entry* entries = begin();
  const auto continues = [&](Index i) {
    return i + 1 < used_ && entries[i].unit == entries[i + 1].unit;
  };
  Index best = -1;
  Index shortest = std::numeric_limits<Index>::max();
  for (Index i = 0; i + 1 < used_; ++i) {
    const Index windows = entries[i].windows + entries[i + 1].windows;
    if (windows >= shortest) continue;
    const bool are_whole = entries[i].unit != unit_ && entries[i + 1].unit != unit_ &&
                           (i == 0 || !continues(i - 1)) && !continues(i + 1);
    if (continues(i) || are_whole) {
      best = i;
      shortest = windows;
    }
  }
  return best;
}

// Block i has taken in the next, whose slot becomes free.
void Partition::close_after(Index i) {
  at(i).windows += std::exchange(at(i + 1).windows, 0);
  length_ = std::max(length_, at(i).windows);
  std::rotate(entries_.begin() + i + 1, entries_.begin() + i + 2, entries_.begin() + used_);
  --used_;
}

// With very few blocks none may be free, and then the nearest takes all that comes.
void Partition::insert_block() {
  open_ = last_block_of(unit_);
  if (used_ == capacity()) {
    unit_ = at(open_).unit;
    room_ = Archive::kLargestCount;
    return;
  }
  ++open_;
  std::rotate(entries_.begin() + open_, entries_.begin() + used_, entries_.begin() + used_ + 1);
  ++used_;
  at(open_).unit = unit_;
  room_ = length_;
}

}  // namespace gaussib
