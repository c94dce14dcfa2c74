// Channels recombined to be uncorrelated at lag 0, which removes their units and their redundancy.
#pragma once

#include "state_space/lagged_moments.hpp"

namespace gaussib {

struct WhiteChannels {
  Matrix cov;      // of the given channels
  Matrix weights;  // given x white
  Readout readout;

  WhiteChannels(const LaggedMoments& moments, const Readout& given, double precision)
      : cov(moments.autocov(given, 1)) {
    const Whitener<> whitener(strided(cov), "autocov[0]", {cov.rows(), precision});
    weights = Matrix::Identity(cov.rows(), whitener.rank());
    if (count() > 0) whitener.to_filters(weights);
    readout = {linalg::inner_products(weights, given.signal),
               linalg::inner_products(weights, given.sensor)};
  }

  Index count() const { return weights.cols(); }

  /// Turns columns of weights on windows of the white channels into weights on the given ones.
  Matrix to_filters(const Matrix& white) const { return by_samples(weights, white); }

  /// Turns columns of covariances with windows of the given channels into those with the white
  /// ones.
  Matrix to_white(const Matrix& given) const { return by_samples(weights.transpose(), given); }

  /// The given channels in terms of the white ones.
  Matrix colours() const { return linalg::times(cov, weights); }

 private:
  static Matrix by_samples(const Matrix& map, const Matrix& columns) {
    const Index samples = columns.size() / map.cols();
    return linalg::times(map, ConstMatrixMap(columns.data(), map.cols(), samples))
        .reshaped(samples / columns.cols() * map.rows(), columns.cols());
  }
};

}  // namespace gaussib
