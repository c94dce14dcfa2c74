// What the bottleneck needs to know of a problem, or of a batch of problems of one size.
#pragma once

#include "gaussib/route.hpp"
#include "linalg/backend.hpp"
#include "theory/modes.hpp"

namespace gaussib {

struct Sizes {
  Index x;
  Index y;
  Index modes;
};

/// How many variables of X and of Y are linearly independent.
struct Ranks {
  int x;
  int y;
};

/// A source solves the eigenproblem of modes.hpp as cheaply as its structure allows; all that
/// follows is written once. Directions in X are columns here. Every method may be called from
/// several threads at once.
class Source {
 public:
  virtual ~Source() = default;

  virtual Sizes sizes() const = 0;
  virtual Ranks ranks(Index problem) const = 0;
  virtual Route route(Index problem) const = 0;

  /// The relative error of the covariances' entries.
  virtual double precision() const { return kEpsilon; }

  /// Each problem's arrays follow the previous one's in memory. Modes past the ranks have ρ = 0.
  virtual Spectrum spectrum(Index problem) const = 0;

  /// I(X;Y) in bits, with the modes that were left out.
  virtual double information(Index problem) const { return spectrum(problem).information(); }

  /// The leading out.cols() vectors, with vᵀ Σx v = 1. Those past the ranks are zero.
  virtual void vectors(Index problem, View out) const = 0;

  /// Every problem's vectors, one problem after another, if the source keeps them so; else null.
  virtual const double* all_vectors() const { return nullptr; }

  virtual void cov_x(Index problem, View out) const = 0;
  virtual void cov_y(Index problem, View out) const = 0;

  /// Σyx, m x n
  virtual void cov_yx(Index problem, View out) const;

  /// out = Σx b
  virtual void times_cov_x(Index problem, const ConstView& b, View out) const = 0;

  /// out = Σyx b
  virtual void times_cov_yx(Index problem, const ConstView& b, View out) const = 0;

  /// out = bᵀ Σx|y b. This version needs all the modes, and keeps the digits of a small λ:
  /// with c = Vᵀ Σx b and r = b - V c, it is rᵀ Σx r + cᵀ diag(λ) c.
  virtual void conditional(Index problem, const ConstView& b, View out) const;

  /// The modes that one problem really has, without the padding of a batch.
  Index mode_count(Index problem) const;
};

}  // namespace gaussib
