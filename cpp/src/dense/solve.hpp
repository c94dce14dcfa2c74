// From covariances to their modes. solve.cpp is the one place that chooses the route.
#pragma once

#include <memory>

#include "dense/dense.hpp"
#include "gaussib/sources/solve.hpp"
#include "results/batch.hpp"

namespace gaussib {

/// The source for one problem beyond kMaxFixedSize, by the cheapest route to `modes` modes.
std::shared_ptr<const Source> solve_large(const Covariances& given, Index modes, int threads);

}  // namespace gaussib
