// Autoregressions that stand in for a recording or a stationary process.
#include <algorithm>
#include <cmath>
#include <vector>

#include "gaussib/filters.hpp"
#include "gaussib/sources/solve.hpp"
#include "linalg/products.hpp"
#include "runtime/errors.hpp"

namespace gaussib {
namespace {

/// 1, 2, 3, 4, 6, 8, 11, 16, ..., most
std::vector<Index> orders_up_to(Index most) {
  std::vector<Index> orders{1};
  for (int i = 2; orders.back() < most; ++i) {
    orders.push_back(std::min<Index>(std::lround(std::exp2(0.5 * i)), most));
  }
  return orders;
}

Index sufficient_order(const Stationary& process) {
  constexpr Index kMostStates = 128;
  constexpr double kNegligibleShare = 1e-5;  // of the one-step information
  const auto orders = orders_up_to(std::min(kMostStates / process.channels(), process.lags() - 1));
  const auto information = [&](Index order) { return process.bottleneck({order}).information(); };
  const double enough = (1 - kNegligibleShare) * information(orders.back());
  return *std::find_if(orders.begin(), orders.end() - 1,
                       [&](Index order) { return information(order) >= enough; });
}

}  // namespace

StateSpace fit_autoregression(const Stationary& process, Index order) {
  return process.autoregression(order == 0 ? sufficient_order(process) : order);
}

StateSpace fit_autoregression(const MatrixIn& cov_x, const MatrixIn& cov_y, const MatrixIn& cov_xy,
                              Index windows, Index order) {
  const Matrix x = copy_of(cov_x);
  const Matrix y = copy_of(cov_y);
  const Matrix xy = copy_of(cov_xy);
  const Index d = y.rows();
  if (d == 0 || x.rows() % d != 0 || x.cols() != x.rows() || xy.rows() != x.rows()) {
    refuse("the covariances must be those of a past and of one sample of the same channels");
  }
  if (order < 0 || order > x.rows() / d || windows < 1) {
    refuse("order must be at most the past of ", x.rows() / d, ", and windows positive; found ",
           order, " and ", windows);
  }
  const auto regression = [&](Index p) {
    return solve(x.topLeftCorner(p * d, p * d), y, xy.topRows(p * d));
  };
  if (order == 0) {
    // Half of Akaike's criterion: the number of weights, less the log-likelihood that they gain.
    double least = kInfinity;
    for (const Index p : orders_up_to(x.rows() / d)) {
      const Bottleneck fit = regression(p);
      const double criterion = static_cast<double>(fit.rank_x() * fit.rank_y()) -
                               static_cast<double>(windows) * kLn2 * fit.information();
      if (criterion < least) order = p;
      least = std::min(least, criterion);
    }
  }
  // The modes are white and span the prediction, so Σx⁻¹ Σxy = Vᵀ V Σxy at any rank.
  const Matrix vectors = regression(order).vectors();
  const Matrix explained = linalg::times(vectors, xy.topRows(order * d));
  try {
    return autoregression(linalg::inner_products(explained, vectors),
                          y - linalg::inner_products(explained, explained));
  } catch (const std::invalid_argument& error) {
    refuse("no stationary model fits the recording; remove its trend, or any part that has no ",
           "noise. In the fitted model, ", error.what());
  }
}

}  // namespace gaussib
