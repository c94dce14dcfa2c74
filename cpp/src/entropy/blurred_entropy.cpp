#include "entropy/blurred_entropy.hpp"

namespace gaussib {

GridTooLarge::GridTooLarge()
    : std::invalid_argument(
          "the code spreads over more noise units than its entropy can be measured on; use "
          "fewer filters, or a lower beta or rate") {}

double blurred_entropy(MatrixMap points, bool with_gradient, int threads) {
  if (points.cols() == 0) refuse("an entropy needs at least one point");
  switch (points.rows()) {
    case 1:
      return detail::BlurredEntropy<1>(points.data(), points.cols(), threads).bits(with_gradient);
    case 2:
      return detail::BlurredEntropy<2>(points.data(), points.cols(), threads).bits(with_gradient);
    case 3:
      return detail::BlurredEntropy<3>(points.data(), points.cols(), threads).bits(with_gradient);
    default:
      refuse("entropies are measured for 1 to ", kMostBlurredDimensions, " filters; found ",
             points.rows());
  }
}

}  // namespace gaussib
