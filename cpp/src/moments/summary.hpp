// All that is remembered of a recording: a few consecutive blocks of sums, whatever its length.
#pragma once

#include <algorithm>
#include <vector>

#include "moments/covariances.hpp"
#include "moments/excerpts.hpp"
#include "moments/octaves.hpp"

namespace gaussib {

/// Every block but the last is filled to a length that doubles whenever the blocks run out, so the
/// blocks do not depend on the chunks in which the windows came. Only the constructor, merging and
/// covariances() allocate.
class Summary {
 public:
  Summary(const Stacking& stacking, Index blocks)
      : stacking_(checked(stacking, blocks)),
        octaves_(stacking, blocks > 1 && (stacking.has_target() || stacking.windows().lag != 1)),
        excerpts_(stacking, blocks > 1 && stacking.has_target()),
        level_(Vector::Zero(stacking.columns())),
        peaks_(Vector::Zero(stacking.columns())) {
    blocks_.reserve(static_cast<std::size_t>(blocks));
    for (Index i = 0; i < blocks; ++i) blocks_.emplace_back(stacking);
  }

  const Stacking& stacking() const { return stacking_; }
  const Octaves& octaves() const { return octaves_; }
  const Excerpts& excerpts() const { return excerpts_; }
  Index capacity() const { return static_cast<Index>(blocks_.size()); }
  const Block& block(Index i) const { return blocks_[static_cast<std::size_t>(i)]; }
  Index windows() const { return windows_; }

  double windows_per_trial() const {
    return static_cast<double>(windows_ + notes.dropped) / static_cast<double>(notes.trials + 1);
  }

  /// What is subtracted from each column's samples, so that an offset costs no digits.
  const Vector& level() const { return level_; }

  /// The blocks that hold windows, in order.
  std::vector<Index> filled() const {
    std::vector<Index> numbers;
    for (Index i = 0; i < used_; ++i) {
      if (block(i).windows() > 0) numbers.push_back(i);
    }
    return numbers;
  }

  void clear() {
    for (Block& each : blocks_) each.clear();
    octaves_.clear();
    excerpts_.clear();
    peaks_.setZero();
    notes = {};
    used_ = windows_ = 0;
    length_ = 1;
  }

  /// Takes a typical sample of this run as the level, unless windows have been summed already.
  void choose_level(const Run& run) {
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

  /// Where the next windows go.
  struct Cursor {
    Index block;
    Index room;
    Index length;

    /// How many of `count` windows go to `block`, which may move on first.
    Index take(Index count) {
      if (room <= 0) {
        ++block;
        room = length;
      }
      const Index taken = std::min(count, room);
      room -= taken;
      return taken;
    }
  };

  /// Lengthens and joins blocks until `count` more windows fit.
  Cursor make_room(Index count) {
    const auto room = [&] {
      return used_ == 0 ? 0 : std::max<Index>(length_ - block(used_ - 1).windows(), 0);
    };
    while (room() + (capacity() - used_) * length_ < count) {
      length_ *= 2;
      for (Index i = 0; i + 1 < used_;) {
        if (block(i).windows() + block(i + 1).windows() <= length_) {
          join(i);
        } else {
          ++i;
        }
      }
    }
    return {used_ - 1, room(), length_};
  }

  /// Runs are taken in by all of these three steps. Threads may take the first at once for
  /// different blocks; the last must see the runs in order.
  void add_sums(Index number, const Run* begin, const Run* end, LaggedProducts& summed) {
    writable(number).add(begin, end, summed, level_);
  }

  void count(Index number, Index windows, LaggedProducts& summed) {
    used_ = std::max(used_, number + 1);
    windows_ += windows;
    summed.raise_peaks(peaks_);
  }

  void follow(const Run& run) {
    octaves_.add(run);
    excerpts_.add(run);
  }

  /// Appends another summary's blocks. The shortest neighbours are joined to make room.
  void add(const Summary& other) {
    if (!(stacking_ == other.stacking_) || capacity() != other.capacity()) {
      refuse("only moments with the same channels, past, future, lag and blocks can be merged");
    }
    if (windows_ == 0) level_ = other.level_;
    const Vector change = other.level_ - level_;
    for (const Index number : other.filled()) {
      Block next = other.block(number);
      next.shift(change);
      const auto size = [&](Index i) { return (i < used_ ? block(i) : next).windows(); };
      Index best = 0;
      for (Index i = 1; i < used_; ++i) {
        if (size(i) + size(i + 1) < size(best) + size(best + 1)) best = i;
      }
      if (used_ == capacity() && best + 1 < used_) join(best);
      used_ = std::min(used_ + 1, capacity());
      writable(used_ - 1).add(next);
    }
    windows_ += other.windows_;
    length_ = std::max(length_, other.length_);
    octaves_.add(other.octaves_);
    excerpts_.add(other.excerpts_);
    if (other.windows_ > 0) peaks_ = peaks_.cwiseMax(other.peaks_ + change.cwiseAbs());
    notes.trials += other.notes.trials;
    notes.dropped += other.notes.dropped;
    notes.resolution = std::max(notes.resolution, other.notes.resolution);
    notes.redundancy = std::max(notes.redundancy, other.notes.redundancy);
    notes.simultaneous_trials += other.notes.simultaneous_trials;
  }

  /// With block i counted times(i) times. `work` is any block of this stacking.
  template <class Times>
  WindowCovariances covariances(const Windows& used, const Times& times, Block& work) const {
    work.clear();
    for (Index i = 0; i < used_; ++i) {
      if (times(i) > 0) work.add(block(i), times(i));
    }
    return {work, stacking_, used, level_, notes.resolution};
  }

  WindowCovariances covariances(const Windows& used) const {
    if (windows_ < 2) refuse("a covariance needs at least 2 windows; found ", windows_);
    Block work(stacking_);
    WindowCovariances whole = covariances(used, [](Index /*block*/) { return 1.0; }, work);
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

  /// The farthest that any sample since the last call lay from the level, in units of its
  /// channel's root-mean-square distance.
  double take_peak() {
    double weight = 0;
    for (Index i = 0; i < used_; ++i) weight += block(i).counts().weight;
    double farthest = 0;
    for (const Strip& strip : stacking_) {
      for (Index c = 0; c < strip.channels; ++c) {
        double squares = 0;
        for (Index i = 0; i < used_; ++i) squares += block(i).squares(strip, c);
        if (squares == 0) continue;
        farthest = std::max(farthest, peaks_[strip.column + c] * std::sqrt(weight / squares));
      }
    }
    peaks_.setZero();
    return farthest;
  }

  /// As Block::transfer.
  template <class Archive>
  void transfer(Archive& archive) {
    constexpr Index kLargest = Index{1} << 52;
    archive(notes.trials, 0, kLargest);
    archive(notes.dropped, 0, kLargest);
    archive(notes.simultaneous_trials, 0, kLargest);
    archive(&notes.resolution, 1);
    archive(&notes.redundancy, 1);
    archive(level_.data(), level_.size());
    archive(length_, 1, kLargest);
    archive(used_, 0, capacity());
    windows_ = 0;
    for (Index i = 0; i < used_; ++i) {
      writable(i).transfer(archive);
      windows_ += block(i).windows();
    }
    octaves_.transfer(archive);
  }

  /// They only refine the correction, so they are stored last and may be left off.
  template <class Archive>
  void transfer_excerpts(Archive& archive) {
    if (archive.has_room()) excerpts_.transfer(archive);
  }

  struct Notes {
    Index trials = 0;               // before the one that can be extended
    Index dropped = 0;              // windows that touched a gap
    Index simultaneous_trials = 0;  // each of which was cut at every boundary between blocks
    double resolution = kEpsilon;   // of the coarsest type that samples came in
    double redundancy = 1;          // how many trials hold the same sample
  };
  Notes notes;

 private:
  static Stacking checked(const Stacking& stacking, Index blocks) {
    constexpr Index kMostBlocks = 1024;
    if (blocks < 1 || blocks > kMostBlocks) {
      refuse("blocks must be from 1 to ", kMostBlocks, "; found ", blocks);
    }
    const double history = 2 * static_cast<double>(stacking.windows().span()) *
                           static_cast<double>(stacking.columns());
    require_memory(static_cast<double>(blocks + 3) * Block::capacity(stacking) + history,
                   "the windows' covariances",
                   "use shorter windows or fewer channels, and check that time is the first axis");
    return stacking;
  }

  Block& writable(Index i) { return blocks_[static_cast<std::size_t>(i)]; }

  // Block i takes in the next, whose storage moves to the end.
  void join(Index i) {
    writable(i).add(block(i + 1));
    writable(i + 1).clear();
    std::rotate(blocks_.begin() + i + 1, blocks_.begin() + i + 2, blocks_.begin() + used_);
    --used_;
  }

  Stacking stacking_;
  Octaves octaves_;
  Excerpts excerpts_;
  std::vector<Block> blocks_;
  Vector level_;
  Vector peaks_;
  Index used_ = 0;
  Index length_ = 1;
  Index windows_ = 0;
};

}  // namespace gaussib
