// A batch of solved problems: their covariances, with repeats held once, and their modes.
#pragma once

#include <algorithm>

#include "dense/dense.hpp"
#include "dense/explicit.hpp"
#include "dense/small.hpp"
#include "runtime/stack.hpp"

namespace gaussib {

/// What is known of the modes that `modes=` left out.
struct Tail {
  Mode next;
  double information;  // of the whole problem
};

/// A plain record. Whoever makes it fills it in before sharing it.
class StoredSource final : public ExplicitSource {
 public:
  /// Makes room for the covariances of the views, and for `modes` modes of each problem.
  StoredSource(const StackView& cov_x, const StackView& cov_y, const StackView& cov_yx,
               const Shape& batch, Index modes, bool truncated, double precision)
      : sizes_{cov_x.rows, cov_y.rows, modes}, precision_(precision) {
    double numbers = volume(batch) * static_cast<double>(modes * (sizes_.x + 2) + 4);
    for (const StackView* view : {&cov_x, &cov_y, &cov_yx}) {
      numbers += volume(view->distinct_shape()) * static_cast<double>(view->rows * view->cols);
    }
    require_memory(numbers, "the batch", "solve it in parts");
    const Index count = count_of(batch);
    x = Stack(cov_x, batch);
    y = Stack(cov_y, batch);
    yx = Stack(cov_yx, batch);
    values_ = Buffer<>(count * modes * (sizes_.x + 2));
    arrays = {values_.data(), values_.data() + count * modes, values_.data() + 2 * count * modes};
    all_ranks = Buffer<Ranks>(count);
    if (truncated) tails = Buffer<Tail>(count);
  }

  Sizes sizes() const override { return sizes_; }
  Ranks ranks(Index problem) const override { return all_ranks[problem]; }
  double precision() const override { return precision_; }

  Spectrum spectrum(Index problem) const override {
    const ModeArrays own = modes_of(problem);
    return {own.correlations, own.eigenvalues, sizes_.modes,
            is_truncated() ? tails[problem].next : Mode{}};
  }

  double information(Index problem) const override {
    return is_truncated() ? tails[problem].information : spectrum(problem).information();
  }

  void conditional(Index problem, const ConstView& b, View out) const override {
    if (spectrum(problem).truncated()) {
      DenseSource(covariances(problem), kAllModes, 1).conditional(0, b, out);
    } else {
      Source::conditional(problem, b, out);
    }
  }

  const double* all_vectors() const override { return arrays.vectors; }
  ConstMatrixMap given_x(Index problem) const override { return x[problem]; }
  ConstMatrixMap given_y(Index problem) const override { return y[problem]; }
  ConstMatrixMap given_yx(Index problem) const override { return yx[problem]; }

  bool is_truncated() const { return tails.size() > 0; }
  ModeArrays modes_of(Index problem) const { return arrays.from(problem, sizes_.x, sizes_.modes); }

  /// As the caller gave them, who counts rows first.
  Covariances covariances(Index problem) const {
    return {strided(x[problem].transpose()), strided(y[problem].transpose()),
            strided(yx[problem].transpose()), precision_};
  }

  Stack x;  // These three hold the transposes, which is how row-major arrays arrive.
  Stack y;
  Stack yx;
  ModeArrays arrays{};
  Buffer<Ranks> all_ranks;
  Buffer<Tail> tails;

 private:
  Sizes sizes_;
  double precision_;
  Buffer<> values_;
};

}  // namespace gaussib
