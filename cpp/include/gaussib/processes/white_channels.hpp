// Channels recombined to be uncorrelated at lag 0, which removes their units and their redundancy.
#pragma once

#include "gaussib/processes/lagged_moments.hpp"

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
  Matrix to_filters(const Matrix& white) const {
    const Index samples = white.size() / count();
    return linalg::times(weights, ConstMatrixMap(white.data(), count(), samples))
        .reshaped(samples / white.cols() * weights.rows(), white.cols());
  }

  /// The given channels in terms of the white ones.
  Matrix colours() const { return linalg::times(cov, weights); }
};

}  // namespace gaussib
