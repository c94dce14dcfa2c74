// A batch of solved problems: their covariances, with repeats held once, and their modes.
#pragma once

#include <algorithm>

#include "dense/dense.hpp"
#include "dense/small.hpp"
#include "results/explicit.hpp"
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
               const Shape& batch, Index modes, bool truncated, double precision);

  Sizes sizes() const override { return sizes_; }
  Ranks ranks(Index problem) const override { return all_ranks[problem]; }
  Route route(Index problem) const override { return routes[problem]; }
  double precision() const override { return precision_; }

  Spectrum spectrum(Index problem) const override;

  double information(Index problem) const override;

  void conditional(Index problem, const ConstView& b, View out) const override;

  const double* all_vectors() const override { return arrays.vectors; }
  ConstMatrixMap given_x(Index problem) const override { return x[problem]; }
  ConstMatrixMap given_y(Index problem) const override { return y[problem]; }
  ConstMatrixMap given_yx(Index problem) const override { return yx[problem]; }

  bool is_truncated() const { return tails.size() > 0; }
  ModeArrays modes_of(Index problem) const { return arrays.from(problem, sizes_.x, sizes_.modes); }

  /// As the caller gave them, who counts rows first.
  Covariances covariances(Index problem) const;

  Stack x;  // These three hold the transposes, which is how row-major arrays arrive.
  Stack y;
  Stack yx;
  ModeArrays arrays{};
  Buffer<Ranks> all_ranks;
  Buffer<Route> routes;
  Buffer<Tail> tails;

 private:
  Sizes sizes_;
  double precision_;
  Buffer<> values_;
};

}  // namespace gaussib
