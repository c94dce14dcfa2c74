// The part of a recording's moments that costs time: every window times its own first samples.
#pragma once

#include <numeric>

#include "linalg/outer_products.hpp"
#include "moments/trial.hpp"
#include "runtime/memory.hpp"

#define GAUSSIB_KERNEL "moments/lagged_products.inl"
#include "runtime/each_target.hpp"

namespace gaussib {

/// Work space that sums runs of windows, a tile at a time. It allocates only when constructed.
/// `level` holds, for each column, what is subtracted from the samples.
class LaggedProducts {
 public:
  /// For runs of up to about `longest` windows; longer ones only take more tiles.
  LaggedProducts(const Stacking& stacking, Index longest)
      : stacking_(stacking),
        tile_(std::min(longest, std::max<Index>(3072 / stacking.columns(), 128))),
        products_(stacking.slots() * stacking.columns()),
        changes_(stacking.slots()) {
    for (const Strip& strip : stacking_) {
      Stage& stage = stage_of(strip);
      stage.period = std::lcm(strip.channels, Index{simd::kMaxWidth});
      const Index rows = tile_ + strip.steps - 1;
      stage.memory = Buffer<>(round_up(rows * strip.channels, stage.period) + 4 * stage.period);
      std::fill_n(stage.memory.data(), stage.memory.size(), 0.0);
    }
  }

  LaggedProducts(const LaggedProducts& other) : LaggedProducts(other.stacking_, other.tile_) {}
  LaggedProducts(LaggedProducts&&) = default;
  LaggedProducts& operator=(const LaggedProducts& other) { return *this = LaggedProducts(other); }
  LaggedProducts& operator=(LaggedProducts&&) = default;
  ~LaggedProducts() = default;

  /// Sums the runs, in place of whatever was summed before.
  void sum(const Run* begin, const Run* end, const Vector& level) {
    std::fill_n(products_.data(), products_.size(), 0.0);
    changes_.setZero();
    for (const Strip& strip : stacking_) {
      Stage& stage = stage_of(strip);
      std::fill_n(stage.sums(), stage.period, 0.0);
      for (Index i = 0; i < stage.period; i += strip.channels) {
        std::copy_n(&level[strip.column], strip.channels, stage.level() + i);
      }
    }
    for (const Run* run = begin; run != end; ++run) {
      for (Index done = 0; done < run->count; done += tile_) {
        add_tile(*run->trial, run->first + done, std::min(tile_, run->count - done));
      }
    }
  }

  /// slots x columns: Σ weight window (first samples)ᵀ. Of the first samples' products with each
  /// other, only the lower triangle is valid.
  ConstMatrixMap products() const {
    return {products_.data(), stacking_.slots(), stacking_.columns()};
  }

  /// What Σ weight u² gains from a slot to the same channel's slot one step on.
  double change(Index slot) const { return changes_[slot]; }

  /// Adds the first samples' weighted sums into their slots.
  void add_sums(Vector& sums) {
    for (const Strip& strip : stacking_) {
      Stage& stage = stage_of(strip);
      for (Index first = 0; first < stage.period; first += strip.channels) {
        sums.segment(strip.slot, strip.channels) += VectorMap(stage.sums() + first, strip.channels);
      }
    }
  }

  /// Raises each column's peak to the largest magnitude that was summed since the last call.
  void raise_peaks(Vector& peaks) {
    for (const Strip& strip : stacking_) {
      Stage& stage = stage_of(strip);
      auto own = peaks.segment(strip.column, strip.channels);
      for (Index first = 0; first < stage.period; first += strip.channels) {
        own = own.cwiseMax(VectorMap(stage.peaks() + first, strip.channels));
      }
      std::fill_n(stage.peaks(), stage.period, 0.0);
    }
  }

 private:
  struct Stage {
    Index period = 0;
    Buffer<> memory;

    double* level() { return memory.data(); }
    double* sums() { return memory.data() + period; }
    double* peaks() { return memory.data() + 2 * period; }
    double* samples() { return memory.data() + 3 * period; }
  };

  Stage& stage_of(const Strip& strip) { return stages_[strip.slot == 0 ? 0 : 1]; }

  void add_tile(const Trial& trial, Index first, Index count) {
    for (const Strip& strip : stacking_) {
      Stage& stage = stage_of(strip);
      const Index rows = count + strip.steps - 1;
      const Index size = rows * strip.channels;
      double* samples = stage.samples();
      trial.source_of(strip).copy_rows(first + strip.first, rows, samples);
      GAUSSIB_DISPATCH(centre_samples)(samples, size, stage.level(), stage.period);
      std::fill_n(samples + size, stage.period, 0.0);
      GAUSSIB_DISPATCH(tally_samples)(samples, count * strip.channels, size, trial.weight,
                                      stage.period, stage.sums(), stage.peaks());
      GAUSSIB_DISPATCH(tally_changes)(samples, samples + count * strip.channels,
                                      size - count * strip.channels, trial.weight,
                                      &changes_[strip.slot]);
    }
    for (const Strip& a : stacking_) {
      for (const Strip& b : stacking_) {
        if (a.slot < b.slot && a.steps == 1) continue;  // all above the diagonal
        GAUSSIB_DISPATCH(add_outer_products<true>)(
            {{stage_of(a).samples(), a.size(), a.channels},
             {stage_of(b).samples(), b.channels, b.channels},
             count,
             trial.weight,
             &products_[b.column * stacking_.slots() + a.slot],
             stacking_.slots(),
             a.slot == b.slot});
      }
    }
  }

  Stacking stacking_;
  Index tile_;
  Buffer<> products_;
  Vector changes_;
  std::array<Stage, 2> stages_;
};

}  // namespace gaussib
