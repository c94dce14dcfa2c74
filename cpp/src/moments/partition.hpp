// Which windows share a block of sums.
#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "gaussib/windows.hpp"
#include "moments/archive.hpp"

namespace gaussib {

/// A unit is a trial, or a group of trials. A block holds either consecutive windows of one unit or
/// several whole units, so any unit can be held out. When the blocks run out, the two shortest
/// neighbours that may be joined are joined, and new blocks are filled to the longest such length.
/// So the blocks do not depend on the chunks in which the windows came.
///
/// This only keeps the books. `join(into, from)` is called to add the sums in slot `from` to those
/// in slot `into`, and clear them. Only the constructor and new groups allocate.
class Partition {
 public:
  struct Entry {
    Index slot;  // where the block's sums are kept
    Index unit;  // Units are numbered as they come, and this is the first that the block holds.
    Index windows;
  };

  struct Part {
    Index slot;
    Index windows;
  };

  explicit Partition(Index capacity);

  Index capacity() const { return static_cast<Index>(entries_.size()); }

  /// The blocks in use, by unit and then by time.
  const Entry* begin() const { return entries_.data(); }
  const Entry* end() const { return entries_.data() + used_; }

  bool has_groups() const { return !groups_.empty(); }

  void clear();

  /// The next windows belong to a new trial.
  void start_trial(Index group);

  /// Places as many of `windows` more windows as one block takes.
  template <class Join>
  Part take(Index windows, const Join& join) {
    if (room_ <= 0) open_block(join);
    const Index taken = std::min(windows, room_);
    room_ -= taken;
    at(open_).windows += taken;
    return {at(open_).slot, taken};
  }

  /// Places windows in the stretch of time of this number, for trials on one clock. All that is
  /// held then counts as one unit.
  Index take_stretch(Index stretch, Index windows);

  /// Takes in another's blocks, calling add(slot, their slot) on each. If its first trial
  /// `continues` our last, the two are one unit. Its last trial can then be continued.
  template <class Join, class Add>
  void append(const Partition& other, bool continues, const Join& join, const Add& add) {
    const Index continued = continues && unit_ >= 0 ? unit_ : -1;
    Index last = -1;
    for (const Entry* entry = other.begin(); entry != other.end(); ++entry) {
      if (entry == other.begin() || entry->unit != entry[-1].unit) {
        unit_ = adopt_unit(other, entry->unit, entry == other.begin() ? continued : -1);
      }
      open_block(join);
      at(open_).windows += entry->windows;
      length_ = std::max(length_, entry->windows);
      add(at(open_).slot, entry->slot);
      if (entry->unit == other.unit_) last = unit_;
    }
    if (last >= 0) {
      resume(last);
    } else if (other.used_ > 0 || !continues) {
      start_trial(other.group_);
    }
  }

  /// When reading, the windows of each block must then be set.
  void transfer(Archive& archive);
  void set_windows(Index block, Index windows) { at(block).windows = windows; }

 private:
  Entry& at(Index i) { return entries_[static_cast<std::size_t>(i)]; }

  template <class Join>
  void open_block(const Join& join) {
    if (unit_ < 0) unit_ = new_unit(group_);
    if (const Index i = used_ == capacity() ? shortest_pair() : -1; i >= 0) {
      join(at(i).slot, at(i + 1).slot);
      close_after(i);
    }
    insert_block();
  }

  Index new_unit(Index group);
  Index adopt_unit(const Partition& other, Index theirs, Index ours);
  Index last_block_of(Index unit) const;
  void resume(Index unit);
  Index shortest_pair() const;
  void close_after(Index i);
  void insert_block();

  std::vector<Entry> entries_;     // Those past used_ hold the free slots.
  std::map<Index, Index> groups_;  // each group's unit
  Index used_ = 0;
  Index units_ = 0;
  Index length_ = 1;         // to which a new block is filled
  Index group_ = kOwnGroup;  // of the open trial
  Index unit_ = -1;          // of the open trial, once it has a window
  Index open_ = 0;           // the block that is being filled
  Index room_ = 0;
};

}  // namespace gaussib
