#include "moments/block.hpp"

namespace gaussib {

void Counts::add(Index count, double each_weight) {
  const auto more = static_cast<double>(count);
  windows += more;
  weight += more * each_weight;
  squared_weight += more * each_weight * each_weight;
  additions += std::ceil(more / 128);
}

void Counts::add(const Counts& more) {
  windows += more.windows;
  weight += more.weight;
  squared_weight += more.squared_weight;
  additions += more.additions;
}

Block::Block(const Stacking& stacking)
    : stacking_(stacking),
      sums_(Vector::Zero(stacking.slots())),
      products_(stacking.slots() * stacking.columns()),
      edges_(stacking.has_depth() ? 2 * kEdges * stride() : 0),
      square_((slots() + simd::kMaxWidth) * stride()),
      whole_(slots(), &square_[simd::kMaxWidth * stride()], stride()) {}

double Block::capacity(const Stacking& stacking) {
  const auto slots = static_cast<double>(stacking.slots());
  return slots * (slots + static_cast<double>(stacking.columns() + 2 * kEdges));
}

void Block::clear() {
  counts_ = {};
  sums_.setZero();
  edge_count_ = 0;
  has_square_ = false;
  whole_.clear();
}

void Block::add(const Run* begin, const Run* end, LaggedProducts& summed, const Vector& level) {
  if (keeps_digits(summed)) {
    add_compactly(begin, end, summed, level);
    return;
  }
  for (const Run* run = begin; run != end; ++run) {
    Run rest = *run;
    summed.sum(&rest, &rest + 1, level);
    if (!keeps_digits(summed)) {
      rest = add_head_whole(rest, level);
      summed.sum(&rest, &rest + 1, level);
    }
    if (rest.count > 0) add_compactly(&rest, &rest + 1, summed, level);
  }
}

void Block::add(const Block& other) {
  if (other.windows() == 0) return;
  add_products(other.products());
  sums_ += other.sums_;
  whole_.add(other.whole_);
  counts_.add(other.counts_);
  if (other.has_square_) {
    open_square();
    for (Index j = 0; j < slots(); ++j) {
      GAUSSIB_DISPATCH(add_scaled)(1, &other.square_[j * stride() + j], &square_[j * stride() + j],
                                   slots() - j);
    }
  }
  for (Index i = 0; i < other.edge_count_; i += 2) {
    std::copy_n(&other.edges_[i * stride()], 2 * stride(), &edges_[edge_count_ * stride()]);
    accept_edges(other.edge_weights_[i / 2]);
  }
}

void Block::shift(const Vector& change) {
  if (windows() == 0) return;
  Vector stacked = Vector::Zero(slots());
  Vector first_sums(change.size());
  Vector squared_edges = sums_;  // Σ weight (tail - head) of the edges in square_
  for (const Strip& strip : stacking_) {
    stacked.segment(strip.slot, strip.size()) =
        change.segment(strip.column, strip.channels).replicate(strip.steps, 1);
    first_sums.segment(strip.column, strip.channels) = sums_.segment(strip.slot, strip.channels);
  }
  whole_.shift(stacked);
  const double weight = counts_.weight - whole_.weight();
  products().noalias() += (window_sums() + weight * stacked) * change.transpose();
  products().noalias() += stacked * first_sums.transpose();
  for (const Strip& strip : stacking_) {
    sums_.segment(strip.slot, strip.channels) +=
        weight * change.segment(strip.column, strip.channels);
    stacked.segment(strip.slot, strip.channels).setZero();
    squared_edges.segment(strip.slot, strip.channels).setZero();
  }
  for (Index i = 0; i < edge_count_; ++i) {
    squared_edges -= signed_weight(i) * edge(i);
    edge(i) += stacked;
  }
  for (Index j = 0; has_square_ && j < slots(); ++j) {
    const Index rest = slots() - j;
    square().col(j).tail(rest) +=
        stacked[j] * squared_edges.tail(rest) + squared_edges[j] * stacked.tail(rest);
  }
}

double Block::squares(const Strip& strip, Index channel) const {
  return windows() > 0 ? products()(strip.slot + channel, strip.column + channel) : 0;
}

Vector Block::mean() const {
  Vector sums = window_sums();
  whole_.add_sums_to(sums);
  return sums / counts_.weight;
}

Expanded Block::expand() {
  square_edges();
  for (const Strip& b : stacking_) {
    for (Index j = 0; j < b.size(); ++j) {
      for (const Strip& a : stacking_) {
        if (a.slot >= b.slot) expand_column(a, b, j);
      }
    }
  }
  Expanded out{window_sums(), square(), square().diagonal()};
  for_each_later_slot([&](Index slot, Index earlier) {
    out.largest[slot] = std::max(out.largest[slot], out.largest[earlier]);
  });
  whole_.add_sums_to(out.sums);
  whole_.add_products_to(out.products);
  out.largest = out.largest.cwiseMax(out.products.diagonal());
  return out;
}

void Block::transfer(Archive& archive) {
  archive.number("block_windows", counts_.windows);
  archive.number("block_weights", counts_.weight);
  archive.number("block_squared_weights", counts_.squared_weight);
  archive.number("block_additions", counts_.additions);
  if (!(counts_.windows >= 0 && counts_.windows < 0x1p53)) refuse("a count of windows is wrong");
  if (windows() == 0) return;
  stacking_.transfer(archive, "totals", sums_.data());
  transfer_products(archive);
  if (archive.counted("has_edge_products", has_square_ ? 1 : 0, 1) == 1) {
    open_square();
    stacking_.for_each_slot(
        [&](Index j) { stacking_.transfer(archive, "edge_products", &square()(0, j), j); });
  }
  transfer_edges(archive);
  if (archive.counted("has_whole", whole_.is_empty() ? 0 : 1, 1) == 1) {
    whole_.transfer(archive, stacking_);
  }
}

Eigen::Map<Matrix, 0, Eigen::OuterStride<>> Block::square() {
  return {square_.data(), slots(), slots(), Eigen::OuterStride<>(stride())};
}

void Block::add_products(const ConstMatrixMap& more) {
  if (windows() == 0) products().setZero();
  const auto add_scaled = GAUSSIB_DISPATCH(add_scaled);
  if (stacking_.has_depth() || slots() < 128) {
    add_scaled(1, more.data(), products_.data(), products_.size());
    return;
  }
  for (Index j = 0; j < more.cols(); ++j) {  // Wide paired samples: half lies above the diagonal.
    add_scaled(1, &more.coeffRef(j, j), &products()(j, j), slots() - j);
  }
}

void Block::transfer_products(Archive& archive) {
  if (archive.is_reading()) products().setZero();
  for (const Strip& b : stacking_) {
    for (Index c = 0; c < b.channels; ++c) {
      for (const Strip& a : stacking_) {
        const Index skipped = a.slot < b.slot ? a.channels : a.slot == b.slot ? c : 0;
        archive.numbers("products", &products()(a.slot, b.column + c) + skipped,
                        a.size() - skipped);
      }
    }
  }
}

void Block::transfer_edges(Archive& archive) {
  const Index most = stacking_.has_depth() ? Archive::kLargestCount : 0;
  const Index pairs = archive.counted("edge_pairs", edge_count_ / 2, most);
  for (Index pair = 0; pair < pairs; ++pair) {
    const Index head = archive.is_reading() ? edge_count_ : 2 * pair;
    double weight = edge_weights_[head / 2];
    archive.number("edge_weights", weight);
    for (const Index i : {head, head + 1}) {
      if (archive.is_reading()) edge(i).setZero();
      stacking_.transfer(archive, "edges", edge(i).data());
    }
    if (archive.is_reading()) accept_edges(weight);
  }
}

Vector Block::window_sums() const {
  Vector sums = sums_;
  for_each_later_slot([&](Index slot, Index earlier) { sums[slot] += sums[earlier]; });
  return sums;
}

bool Block::keeps_digits(const LaggedProducts& summed) const {
  constexpr double kDwarfs = 1e4;
  for (const Strip& strip : stacking_) {
    for (Index c = 0; strip.steps > 1 && c < strip.channels; ++c) {
      const double held = squares(strip, c);
      double added = summed.products()(strip.slot + c, strip.column + c);
      double largest = added;
      for (Index step = 1, slot = strip.slot + c; step < strip.steps; ++step) {
        added += summed.change(slot);
        slot += strip.channels;
        if (largest > kDwarfs * (held + whole_.square(slot) + added)) return false;
        largest = std::max(largest, added);
      }
    }
  }
  return true;
}

void Block::add_compactly(const Run* begin, const Run* end, LaggedProducts& summed,
                          const Vector& level) {
  add_products(summed.products());
  summed.add_sums(sums_);
  for (const Run* run = begin; run != end; ++run) {
    const double weight = run->trial->weight;
    counts_.add(run->count, weight);
    if (!stacking_.has_depth()) continue;
    write_window(*run->trial, run->first - 1, 1, level, edge(edge_count_));
    write_window(*run->trial, run->first + run->count - 1, 1, level, edge(edge_count_ + 1));
    sums_ += weight * (edge(edge_count_ + 1) - edge(edge_count_));
    accept_edges(weight);
  }
}

Run Block::add_head_whole(const Run& run, const Vector& level) {
  const Index head = stacking_.depth() - 1;
  const Index count = run.count < 2 * head ? run.count : head;
  if (windows() == 0) products().setZero();
  for (Index i = 0; i < count; ++i) {
    write_window(*run.trial, run.first + i, 0, level, edge(edge_count_));
    whole_.add(edge(edge_count_), run.trial->weight);
  }
  counts_.add(count, run.trial->weight);
  return {run.trial, run.first + count, run.count - count};
}

void Block::write_window(const Trial& trial, Index first, Index skipped, const Vector& level,
                         VectorMap out) const {
  out.setZero();
  for (const Strip& strip : stacking_) {
    double* samples = out.data() + strip.slot + skipped * strip.channels;
    const Samples source = trial.source_of(strip);
    for (Index step = skipped; step < strip.steps; ++step, samples += strip.channels) {
      for (Index c = 0; c < strip.channels; ++c) {
        const double sample = source(first + strip.first + step, c);
        samples[c] = std::isnan(sample) ? 0 : sample - level[strip.column + c];
      }
    }
  }
}

void Block::accept_edges(double weight) {
  const Index head = edge_count_;
  if (head > 0 && edge_weights_[head / 2 - 1] == weight && edge(head) == edge(head - 1)) {
    edge(head - 1) = edge(head + 1);
    return;
  }
  edge_weights_[head / 2] = weight;
  edge_count_ += 2;
  if (edge_count_ == kEdges) square_edges();
}

void Block::open_square() {
  if (has_square_) return;
  has_square_ = true;
  for (Index j = 0; j < slots(); ++j) {
    square().col(j).tail(slots() - j / simd::kMaxWidth * simd::kMaxWidth).setZero();
  }
}

void Block::square_edges() {
  open_square();
  if (edge_count_ == 0) return;
  for (Index i = 0; i < edge_count_; ++i) edge(kEdges + i) = signed_weight(i) * edge(i);
  GAUSSIB_DISPATCH(add_outer_products<true>)({{edge(0).data(), slots(), stride()},
                                              {edge(kEdges).data(), slots(), stride()},
                                              edge_count_,
                                              1,
                                              square_.data(),
                                              stride(),
                                              true});
  edge_count_ = 0;
}

void Block::expand_column(const Strip& a, const Strip& b, Index j) {
  double* column = &square()(a.slot, b.slot + j);
  Index row = a.slot == b.slot ? j : 0;
  if (j < b.channels) {
    std::copy_n(&products()(a.slot + row, b.column + j), a.size() - row, column + row);
    return;
  }
  for (; row < a.channels; ++row) column[row] = products()(b.slot + j, a.column + row);
  const double* earlier = column - b.channels * stride() - a.channels;
  for (; row < a.size(); ++row) column[row] += earlier[row];
}

}  // namespace gaussib
