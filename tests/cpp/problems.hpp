// Seeded problems for the tests.
#pragma once

#include "linalg/noise.hpp"

struct Problem {
  gaussib::Matrix x;
  gaussib::Matrix y;
  gaussib::Matrix xy;
};

inline gaussib::Matrix noise(gaussib::Index rows, gaussib::Index cols, std::uint64_t seed) {
  gaussib::Matrix out(rows, cols);
  gaussib::linalg::fill_with_noise(out, seed);
  return out;
}

inline Problem random_problem(gaussib::Index n, gaussib::Index m, std::uint64_t seed = 1) {
  const gaussib::Matrix root = noise(n + m, 2 * (n + m) + 2, seed);
  const gaussib::Matrix joint = root * root.transpose() / static_cast<double>(root.cols());
  return {joint.topLeftCorner(n, n), joint.bottomRightCorner(m, m), joint.topRightCorner(n, m)};
}
