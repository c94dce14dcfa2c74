#include "linalg/cosine_sine.hpp"

namespace gaussib::linalg {

Angles principal_angles(const ConstView& first, const ConstView& second) {
  constexpr Index kWorthHeadStart = 12;
  const Index top = first.cols();
  const Index count = second.cols();
  const Index k = std::min(top, count);
  if (k == 0) return {Vector(), Vector(), Matrix(top, 0)};
  const Matrix cosines = inner_products(first, second);
  const Matrix sines = qr_triangle(second - times(first, cosines));
  Matrix g(top + sines.rows(), count);
  g << cosines, sines;
  if (count >= kWorthHeadStart) {
    Matrix rotation(count, count);
    const auto write = [&](const View& out) { gram(cosines, Op::transposed, out); };
    SymmetricEigen(count, write, 1).leading_vectors(rotation);
    g = times(g, rotation);
  }
  Angles angles{Vector(count), Vector(count), Matrix(top, k)};
  Vector tau(count);
  baseline::cosine_sine<double>({g.data(), g.rows()}, top, g.rows(), count,
                                angles.squared_cosines.data(), angles.squared_sines.data(),
                                {angles.directions.data(), top}, tau.data());
  angles.squared_cosines.conservativeResize(k);
  angles.squared_sines.conservativeResize(k);
  return angles;
}

}  // namespace gaussib::linalg
