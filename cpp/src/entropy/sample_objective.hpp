// The bottleneck's objective for T = W X + ξ on the windows of a recording, Gaussian or not:
//   rate = h(T) - h(ξ),   relevance >= h(T) - h(T - B Y) for any B.
#pragma once

#include <numeric>
#include <vector>

#include "entropy/blurred_entropy.hpp"
#include "entropy/window_matrix.hpp"

namespace gaussib {

/// The loss is weight rate - relevance + ½ stiffness (rate - goal)². The weight is 1/β; with a
/// stiffness it is the multiplier of an augmented Lagrangian that holds the rate at its goal.
struct RateCost {
  double weight;
  double stiffness = 0;
  double goal = 0;
};

struct SampleLoss {
  double loss;
  double rate;
  double relevance;
  Matrix filter_gradient;     // of the loss by Wᵀ
  Matrix predictor_gradient;  // by Bᵀ
};

/// Holds two numbers per window and filter, so one object serves one thread at a time.
class SampleObjective {
 public:
  /// `past` and `future` must outlive the object.
  SampleObjective(const WindowMatrix& past, const WindowMatrix& future, Index filters,
                  int threads = 0);

  /// `filters` is Wᵀ and `predictor` is Bᵀ; both weigh their window's newest sample first.
  SampleLoss operator()(const ConstMatrixMap& filters, const ConstMatrixMap& predictor,
                        const RateCost& cost);

 private:
  MatrixMap code(Index first, Index count);
  MatrixMap residual(Index first, Index count) { return code(past_->count() + first, count); }

  // Both passes take a piece's future right after its past, while its samples are in the cache.

  /// code = W X and residual = W X - B Y.
  void project(const ConstMatrixMap& filters, const ConstMatrixMap& predictor);

  /// X (code_weight code + residual)ᵀ above Y residualᵀ, once those hold their entropies'
  /// gradients.
  Matrix pull_back(double code_weight);

  const WindowMatrix* past_;
  const WindowMatrix* future_;
  Index filters_;
  int threads_;
  Index chunk_ = 1;
  Buffer<> storage_;
};

}  // namespace gaussib
