#include "linalg/orbit.hpp"

namespace gaussib::linalg {

Matrix orbit(const ConstView& a, const Matrix& b, Index first, Index count) {
  Matrix out(b.rows(), count * b.cols());
  for_orbit(a, b, first, count, [&](Index k, const ConstView& blocks) {
    out.middleCols(k * b.cols(), blocks.cols()) = blocks;
  });
  return out;
}

}  // namespace gaussib::linalg
