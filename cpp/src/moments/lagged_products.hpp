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
  LaggedProducts(const Stacking& stacking, Index longest);

  LaggedProducts(const LaggedProducts& other) : LaggedProducts(other.stacking_, other.tile_) {}
  LaggedProducts(LaggedProducts&&) = default;
  LaggedProducts& operator=(const LaggedProducts& other) { return *this = LaggedProducts(other); }
  LaggedProducts& operator=(LaggedProducts&&) = default;
  ~LaggedProducts() = default;

  /// Sums the runs, in place of whatever was summed before.
  void sum(const Run* begin, const Run* end, const Vector& level);

  /// slots x columns: Σ weight window (first samples)ᵀ. Of the first samples' products with each
  /// other, only the lower triangle is valid.
  ConstMatrixMap products() const;

  /// What Σ weight u² gains from a slot to the same channel's slot one step on.
  double change(Index slot) const { return changes_[slot]; }

  /// Adds the first samples' weighted sums into their slots.
  void add_sums(Vector& sums);

 private:
  struct Stage {
    Index period = 0;
    Buffer<> memory;

    double* level() { return memory.data(); }
    double* sums() { return memory.data() + period; }
    double* samples() { return memory.data() + 2 * period; }
  };

  Stage& stage_of(const Strip& strip) { return stages_[strip.slot == 0 ? 0 : 1]; }

  void add_tile(const Trial& trial, Index first, Index count);

  Stacking stacking_;
  Index tile_;
  Buffer<> products_;
  Vector changes_;
  std::array<Stage, 2> stages_;
};

}  // namespace gaussib
