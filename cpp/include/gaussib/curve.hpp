// The information plane. A code T of X has the rate I(X;T) and the relevance I(T;Y), both in bits.
// The information curve is the most relevance that any code reaches at each rate.
#pragma once

#include <cstdint>

#include "gaussib/matrix.hpp"

namespace gaussib {

/// The three ways to name a point of the curve.
enum class Axis : std::uint8_t { beta, rate, relevance };

/// A point of the curve, by one of its coordinates. Write Beta{10}, Rate{2} or Relevance{1}.
struct Target {
  Axis axis;
  double value;
};

/// The point whose code minimises rate - β relevance. The curve's slope there is 1/β.
struct Beta : Target {
  explicit Beta(double beta) : Target{Axis::beta, beta} {}
};

/// The point whose code holds this many bits of X.
struct Rate : Target {
  explicit Rate(double bits) : Target{Axis::rate, bits} {}
};

/// The point whose code holds this many bits of Y. More than I(X;Y) is refused.
struct Relevance : Target {
  explicit Relevance(double bits) : Target{Axis::relevance, bits} {}
};

/// One point of the curve.
struct Point {
  double beta;
  double rate;
  double relevance;
  double dimension;  ///< The number of active modes, a whole number.
  double excess;     ///< α² of the weakest of them.
};

/// Where any code lies on the plane.
struct Score {
  double rate;
  double relevance;
  double efficiency;  ///< The relevance over the optimum's at the same rate; 1 if that is 0.
};

/// The caller's room for many points.
struct CurveArrays {
  double* beta;
  double* rate;
  double* relevance;
  Index* dimension;

  /// The same room from point i on.
  CurveArrays from(Index i) const { return {beta + i, rate + i, relevance + i, dimension + i}; }
};

/// Many points of the curve. In a batch, each problem's points follow the previous one's.
struct Curve {
  Vector beta;
  Vector rate;
  Vector relevance;
  Eigen::Matrix<Index, Eigen::Dynamic, 1> dimension;

  /// Uninitialised.
  explicit Curve(Index size) : beta(size), rate(size), relevance(size), dimension(size) {}

  /// Where the library writes them.
  CurveArrays arrays() { return {beta.data(), rate.data(), relevance.data(), dimension.data()}; }
};

/// The number of points in a curve that is chosen for a plot.
inline constexpr Index kPlotPoints = 256;

}  // namespace gaussib
