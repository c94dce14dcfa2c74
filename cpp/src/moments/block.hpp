// The sums over one stretch of a recording, in the compact form that is cheap to add to.
//
// Let S(i, j) = Σ weight u[i] u[j]ᵀ over windows u with steps i and j. Within a run, step i of one
// window is step i - 1 of the next, so
//
//   S(i, j) = S(i - 1, j - 1) + Σ over runs of weight (tail[i] tail[j]ᵀ - head[i] head[j]ᵀ),
//
// where the tail is the run's last window and the head is the window before its first. So the
// products with step 0, and the edges of the runs, give all of S exactly. Only a head that
// dwarfs the rest would cancel their digits, so the windows that hold one are summed whole.
#pragma once

#include <algorithm>

#include "linalg/backend.hpp"
#include "moments/lagged_products.hpp"
#include "moments/whole_windows.hpp"

namespace gaussib {

struct Counts {
  double windows = 0;
  double weight = 0;
  double squared_weight = 0;
  double additions = 0;  // of partial sums, each of which rounds

  void add(Index count, double each_weight) {
    const auto more = static_cast<double>(count);
    windows += more;
    weight += more * each_weight;
    squared_weight += more * each_weight * each_weight;
    additions += std::ceil(more / 128);
  }

  /// The number of equally weighted windows that would give the same variance.
  double effective() const { return weight > 0 ? weight / squared_weight * weight : 0; }
};

/// A block's sums over whole windows u.
struct Expanded {
  Vector sums;                                           // Σ weight u
  Eigen::Map<Matrix, 0, Eigen::OuterStride<>> products;  // Σ weight u uᵀ
  Vector largest;  // the largest Σ weight u² whose rounding has reached each slot
};

/// It allocates only when constructed, and memory that it does not need is never touched.
class Block {
 public:
  explicit Block(const Stacking& stacking)
      : stacking_(stacking),
        sums_(Vector::Zero(stacking.slots())),
        products_(stacking.slots() * stacking.columns()),
        edges_(stacking.has_depth() ? 2 * kEdges * stride() : 0),
        square_((slots() + simd::kMaxWidth) * stride()),
        whole_(slots(), &square_[simd::kMaxWidth * stride()], stride()) {}

  Block(const Block& other) : Block(other.stacking_) { add(other); }
  Block(Block&&) = default;
  Block& operator=(const Block& other) { return *this = Block(other); }
  Block& operator=(Block&&) = default;
  ~Block() = default;

  /// How many doubles a block may come to hold.
  static double capacity(const Stacking& stacking) {
    const auto slots = static_cast<double>(stacking.slots());
    return slots * (slots + static_cast<double>(stacking.columns() + 2 * kEdges));
  }

  const Counts& counts() const { return counts_; }
  Index windows() const { return static_cast<Index>(counts_.windows); }

  void clear() {
    counts_ = {};
    sums_.setZero();
    edge_count_ = 0;
    has_square_ = false;
    whole_.clear();
  }

  /// Takes in the runs that `summed` has just summed.
  void add(const Run* begin, const Run* end, LaggedProducts& summed, const Vector& level) {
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

  /// Takes in another block with the same level, as if its windows had occurred `times` times.
  void add(const Block& other, double times = 1) {
    if (other.windows() == 0) return;
    add_products(other.products(), times);
    sums_ += times * other.sums_;
    whole_.add(other.whole_, times);
    counts_.windows += times * other.counts_.windows;
    counts_.weight += times * other.counts_.weight;
    counts_.squared_weight += times * other.counts_.squared_weight;
    counts_.additions += other.counts_.additions;
    if (other.has_square_) {
      open_square();
      for (Index j = 0; j < slots(); ++j) {
        GAUSSIB_DISPATCH(add_scaled)(times, &other.square_[j * stride() + j],
                                     &square_[j * stride() + j], slots() - j);
      }
    }
    for (Index i = 0; i < other.edge_count_; i += 2) {
      std::copy_n(&other.edges_[i * stride()], 2 * stride(), &edges_[edge_count_ * stride()]);
      accept_edges(times * other.edge_weights_[i / 2]);
    }
  }

  /// As if each column's `change` had been added to every sample.
  void shift(const Vector& change) {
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

  /// Σ weight u² of one channel of a strip's first sample.
  double squares(const Strip& strip, Index channel) const {
    return windows() > 0 ? products()(strip.slot + channel, strip.column + channel) : 0;
  }

  /// In place of the compact form: the block must be cleared before anything more is added.
  Expanded expand() {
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
    whole_.add_to(out.sums, out.products);
    out.largest = out.largest.cwiseMax(out.products.diagonal());
    linalg::mirror_lower(square());
    return out;
  }

  /// Calls archive(double*, size) or archive(Index&, lowest, highest) on all that it holds.
  template <class Archive>
  void transfer(Archive& archive) {
    for (double* count :
         {&counts_.windows, &counts_.weight, &counts_.squared_weight, &counts_.additions}) {
      archive(count, 1);
    }
    if (!(counts_.windows >= 0 && counts_.windows < 0x1p53)) refuse("a count of windows is wrong");
    if (windows() == 0) return;
    archive(sums_.data(), slots());
    archive(products_.data(), products_.size());
    Index pairs = edge_count_ / 2;
    archive(pairs, 0, stacking_.has_depth() ? kEdges / 2 - 1 : 0);
    edge_count_ = 2 * pairs;
    archive(edge_weights_.data(), pairs);
    for (Index i = 0; i < edge_count_; ++i) archive(edge(i).data(), slots());
    Index parts = (has_square_ ? 1 : 0) + (whole_.is_empty() ? 0 : 2);
    archive(parts, 0, 3);
    if (parts >= 2) whole_.transfer(archive);
    if (parts % 2 == 1) open_square();
    for (Index j = 0; has_square_ && j < slots(); ++j) archive(&square()(j, j), slots() - j);
  }

 private:
  /// Heads and tails wait, in pairs, until there are enough for an efficient product.
  static constexpr Index kEdges = 96;

  Index slots() const { return stacking_.slots(); }

  // An odd number of cache lines, so that columns do not compete for the same cache sets.
  Index stride() const { return slots() | simd::kMaxWidth; }

  MatrixMap products() { return {products_.data(), slots(), stacking_.columns()}; }
  ConstMatrixMap products() const { return {products_.data(), slots(), stacking_.columns()}; }
  VectorMap edge(Index i) { return {&edges_[i * stride()], slots()}; }
  double signed_weight(Index i) const { return (i % 2 == 0 ? -1 : 1) * edge_weights_[i / 2]; }
  Eigen::Map<Matrix, 0, Eigen::OuterStride<>> square() {
    return {square_.data(), slots(), slots(), Eigen::OuterStride<>(stride())};
  }

  void add_products(const ConstMatrixMap& more, double times) {
    if (windows() == 0) products().setZero();
    const auto add_scaled = GAUSSIB_DISPATCH(add_scaled);
    if (stacking_.has_depth() || slots() < 128) {
      add_scaled(times, more.data(), products_.data(), products_.size());
      return;
    }
    for (Index j = 0; j < more.cols(); ++j) {  // Wide paired samples: half lies above the diagonal.
      add_scaled(times, &more.coeffRef(j, j), &products()(j, j), slots() - j);
    }
  }

  // Calls use(slot, the same channel's slot one step before), in order.
  template <class Use>
  void for_each_later_slot(const Use& use) const {
    for (const Strip& strip : stacking_) {
      for (Index i = strip.slot + strip.channels; i < strip.slot + strip.size(); ++i) {
        use(i, i - strip.channels);
      }
    }
  }

  // Σ weight u, of the compact part.
  Vector window_sums() const {
    Vector sums = sums_;
    for_each_later_slot([&](Index slot, Index earlier) { sums[slot] += sums[earlier]; });
    return sums;
  }

  // Whether no step's sum of squares is dwarfed by one that the recursion passes on its way there.
  bool keeps_digits(const LaggedProducts& summed) const {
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

  void add_compactly(const Run* begin, const Run* end, LaggedProducts& summed,
                     const Vector& level) {
    add_products(summed.products(), 1);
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

  // Returns the rest of the run, whose own head has by then been at every step.
  Run add_head_whole(const Run& run, const Vector& level) {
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

  // The window that starts at row `first`, with zeros for each strip's `skipped` first samples.
  void write_window(const Trial& trial, Index first, Index skipped, const Vector& level,
                    VectorMap out) const {
    out.setZero();
    for (const Strip& strip : stacking_) {
      double* samples = out.data() + strip.slot + skipped * strip.channels;
      trial.source_of(strip).copy_rows(first + strip.first + skipped, strip.steps - skipped,
                                       samples);
      for (Index step = skipped; step < strip.steps; ++step, samples += strip.channels) {
        for (Index c = 0; c < strip.channels; ++c) {
          samples[c] = std::isnan(samples[c]) ? 0 : samples[c] - level[strip.column + c];
        }
      }
    }
  }

  // Counts the pair just written. A run that continues the last one only moves its tail.
  void accept_edges(double weight) {
    const Index head = edge_count_;
    if (head > 0 && edge_weights_[head / 2 - 1] == weight && edge(head) == edge(head - 1)) {
      edge(head - 1) = edge(head + 1);
      return;
    }
    edge_weights_[head / 2] = weight;
    edge_count_ += 2;
    if (edge_count_ == kEdges) square_edges();
  }

  void open_square() {
    if (has_square_) return;
    has_square_ = true;
    for (Index j = 0; j < slots(); ++j) {
      square().col(j).tail(slots() - j / simd::kMaxWidth * simd::kMaxWidth).setZero();
    }
  }

  void square_edges() {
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

  // The rows of strip a, from the diagonal down, in column j of strip b.
  void expand_column(const Strip& a, const Strip& b, Index j) {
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

  Stacking stacking_;
  Counts counts_;
  Vector sums_;        // Σ weight u in the slots of step 0, and Σ weight (tail - head) in the rest
  Buffer<> products_;  // as LaggedProducts::products()
  Buffer<> edges_;     // head, tail, head, tail, ..., then room for their weighted copies
  Eigen::Matrix<double, kEdges / 2, 1> edge_weights_ = decltype(edge_weights_)::Zero();
  Index edge_count_ = 0;
  Buffer<> square_;  // the lower triangle of the edges' sum of products
  bool has_square_ = false;
  WholeWindows whole_;  // in square_, above all that its own products touch
};

}  // namespace gaussib
