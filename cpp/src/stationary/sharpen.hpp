// The strong modes of a stationary process to the last digit of its autocovariance. As 1 - ρ², a λ
// is off by a few ε. It is also the variance of vᵀX - wᵀY, for the partner w = Σy⁻¹ Σyx v, and
// errors in v and w enter that only to second order.
#pragma once

#include <functional>
#include <memory>

#include "state_space/lagged_moments.hpp"

namespace gaussib {

/// Σy⁻¹ b, or NaN.
using SolveY = std::function<Matrix(Matrix b)>;

/// `rough` itself if it has no strong mode, or a singular window.
std::shared_ptr<const Source> sharpen(std::shared_ptr<const Source> rough,
                                      const LaggedWindows& windows, const SolveY& solve_y);

}  // namespace gaussib
