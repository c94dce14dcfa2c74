#include "moments/lagged_products.hpp"

namespace gaussib {

LaggedProducts::LaggedProducts(const Stacking& stacking, Index longest)
    : stacking_(stacking),
      tile_(std::min(longest, std::max<Index>(3072 / stacking.columns(), 128))),
      products_(stacking.slots() * stacking.columns()),
      changes_(stacking.slots()) {
  for (const Strip& strip : stacking_) {
    Stage& stage = stage_of(strip);
    stage.period = std::lcm(strip.channels, Index{simd::kMaxWidth});
    const Index rows = tile_ + strip.steps - 1;
    stage.memory = Buffer<>(round_up(rows * strip.channels, stage.period) + 3 * stage.period);
    std::fill_n(stage.memory.data(), stage.memory.size(), 0.0);
  }
}

void LaggedProducts::sum(const Run* begin, const Run* end, const Vector& level) {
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

ConstMatrixMap LaggedProducts::products() const {
  return {products_.data(), stacking_.slots(), stacking_.columns()};
}

void LaggedProducts::add_sums(Vector& sums) {
  for (const Strip& strip : stacking_) {
    Stage& stage = stage_of(strip);
    for (Index first = 0; first < stage.period; first += strip.channels) {
      sums.segment(strip.slot, strip.channels) += VectorMap(stage.sums() + first, strip.channels);
    }
  }
}

void LaggedProducts::add_tile(const Trial& trial, Index first, Index count) {
  for (const Strip& strip : stacking_) {
    Stage& stage = stage_of(strip);
    const Index rows = count + strip.steps - 1;
    const Index size = rows * strip.channels;
    double* samples = stage.samples();
    trial.source_of(strip).copy_rows(first + strip.first, rows, samples);
    GAUSSIB_DISPATCH(centre_samples)(samples, size, stage.level(), stage.period);
    std::fill_n(samples + size, stage.period, 0.0);
    GAUSSIB_DISPATCH(tally_samples)(samples, count * strip.channels, trial.weight, stage.period,
                                    stage.sums());
    GAUSSIB_DISPATCH(tally_changes)(samples, samples + count * strip.channels,
                                    size - count * strip.channels, trial.weight,
                                    &changes_[strip.slot]);
  }
  for (const Strip& a : stacking_) {
    for (const Strip& b : stacking_) {
      if (a.slot < b.slot && a.steps == 1) continue;  // all above the diagonal
      GAUSSIB_DISPATCH(add_outer_products<true>)({{stage_of(a).samples(), a.size(), a.channels},
                                                  {stage_of(b).samples(), b.channels, b.channels},
                                                  count,
                                                  trial.weight,
                                                  &products_[b.column * stacking_.slots() + a.slot],
                                                  stacking_.slots(),
                                                  a.slot == b.slot});
    }
  }
}

}  // namespace gaussib
