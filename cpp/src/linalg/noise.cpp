#include "linalg/noise.hpp"

namespace gaussib::linalg {

void fill_with_noise(View out, std::uint64_t seed) {
  for (Index j = 0; j < out.cols(); ++j) {
    for (Index i = 0; i < out.rows(); ++i) {
      seed = seed * 6364136223846793005U + 1442695040888963407U;  // Knuth's 64-bit generator
      out(i, j) = static_cast<double>(static_cast<std::int64_t>(seed >> 11)) * 0x1p-52 - 1;
    }
  }
}

}  // namespace gaussib::linalg
