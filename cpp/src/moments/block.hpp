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
#include "moments/archive.hpp"
#include "moments/lagged_products.hpp"
#include "moments/whole_windows.hpp"

namespace gaussib {

struct Counts {
  double windows = 0;
  double weight = 0;
  double squared_weight = 0;
  double additions = 0;  // of partial sums, each of which rounds

  void add(Index count, double each_weight);

  void add(const Counts& more);

  /// The number of equally weighted windows that would give the same variance.
  double effective() const { return weight > 0 ? weight / squared_weight * weight : 0; }
};

/// A block's sums over whole windows u.
struct Expanded {
  Vector sums;                                           // Σ weight u
  Eigen::Map<Matrix, 0, Eigen::OuterStride<>> products;  // Σ weight u uᵀ, in the lower triangle
  Vector largest;  // the largest Σ weight u² whose rounding has reached each slot
};

/// It allocates only when constructed, and memory that it does not need is never touched.
class Block {
 public:
  explicit Block(const Stacking& stacking);

  Block(const Block& other) : Block(other.stacking_) { add(other); }
  Block(Block&&) = default;
  Block& operator=(const Block& other) { return *this = Block(other); }
  Block& operator=(Block&&) = default;
  ~Block() = default;

  /// How many doubles a block may come to hold.
  static double capacity(const Stacking& stacking);

  const Counts& counts() const { return counts_; }
  Index windows() const { return static_cast<Index>(counts_.windows); }

  void clear();

  /// Takes in the runs that `summed` has just summed.
  void add(const Run* begin, const Run* end, LaggedProducts& summed, const Vector& level);

  /// Takes in another block with the same level.
  void add(const Block& other);

  /// As if each column's `change` had been added to every sample.
  void shift(const Vector& change);

  /// Σ weight u² of one channel of a strip's first sample.
  double squares(const Strip& strip, Index channel) const;

  /// The mean of the stacked windows.
  Vector mean() const;

  /// In place of the compact form: the block must be cleared before anything more is added.
  Expanded expand();

  /// Only the numbers that stand for something are stored: no padding, and no unused triangle.
  void transfer(Archive& archive);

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
  Eigen::Map<Matrix, 0, Eigen::OuterStride<>> square();

  void add_products(const ConstMatrixMap& more);

  // Of the first samples' products with each other, only the lower triangle is valid.
  void transfer_products(Archive& archive);

  void transfer_edges(Archive& archive);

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
  Vector window_sums() const;

  // Whether no step's sum of squares is dwarfed by one that the recursion passes on its way there.
  bool keeps_digits(const LaggedProducts& summed) const;

  void add_compactly(const Run* begin, const Run* end, LaggedProducts& summed, const Vector& level);

  // Returns the rest of the run, whose own head has by then been at every step.
  Run add_head_whole(const Run& run, const Vector& level);

  // The window that starts at row `first`, with zeros for each strip's `skipped` first samples.
  void write_window(const Trial& trial, Index first, Index skipped, const Vector& level,
                    VectorMap out) const;

  // Counts the pair just written. A run that continues the last one only moves its tail.
  void accept_edges(double weight);

  void open_square();

  void square_edges();

  // The rows of strip a, from the diagonal down, in column j of strip b.
  void expand_column(const Strip& a, const Strip& b, Index j);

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
