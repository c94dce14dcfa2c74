// The bottleneck's objective for T = W X + ξ on the windows of a recording, Gaussian or not:
//   rate = h(T) - h(ξ),   relevance >= h(T) - h(T - B Y) for any B.
#pragma once

#include "gaussib/filters/blurred_entropy.hpp"
#include "gaussib/filters/window_matrix.hpp"

namespace gaussib {

/// The loss is price rate - relevance + ½ stiffness (rate - goal)². The price is 1/β; with a
/// stiffness it is the multiplier of an augmented Lagrangian that holds the rate at its goal.
struct RateCost {
  double price;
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
                  int threads = 0)
      : past_(&past), future_(&future), filters_(filters), threads_(threads) {
    if (past.count() != future.count()) {
      refuse("there are ", past.count(), " past windows but ", future.count(), " future ones");
    }
    require_memory(2 * static_cast<double>(filters * past.count()), "the codes of all windows",
                   "use fewer windows, such as by a larger stride between patches");
    storage_ = Buffer<>(2 * filters * past.count());
  }

  /// `filters` is Wᵀ and `predictor` is Bᵀ; both weigh their window's newest sample first.
  SampleLoss operator()(const ConstMatrixMap& filters, const ConstMatrixMap& predictor,
                        const RateCost& cost) {
    if (filters.cols() != filters_ || predictor.cols() != filters_) {
      refuse("expected ", filters_, " filters and predictors; found ", filters.cols(), " and ",
             predictor.cols());
    }
    MatrixMap code(storage_.data(), filters_, past_->count());
    MatrixMap residual(storage_.data() + code.size(), filters_, past_->count());
    const Matrix opposite = -predictor;
    past_->apply(filters, nullptr, code.data(), threads_);
    future_->apply({opposite.data(), opposite.rows(), filters_}, code.data(), residual.data(),
                   threads_);
    // From here on, both hold the gradients of their entropies.
    const double rate = blurred_entropy(code, true, threads_);
    const double relevance = rate - blurred_entropy(residual, true, threads_);
    const double excess = rate - cost.goal;
    const double code_weight = cost.price + cost.stiffness * excess - 1;
    return {cost.price * rate - relevance + 0.5 * cost.stiffness * excess * excess, rate, relevance,
            past_->adjoint(code_weight * code + residual, threads_),
            -future_->adjoint(residual, threads_)};
  }

 private:
  const WindowMatrix* past_;
  const WindowMatrix* future_;
  Index filters_;
  int threads_;
  Buffer<> storage_;
};

}  // namespace gaussib
