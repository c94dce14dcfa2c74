// Products of Householder reflectors I - tau v vᵀ.
#pragma once

#include <algorithm>
#include <vector>

#include "linalg/backend.hpp"
#include "runtime/lanes.hpp"
#include "runtime/memory.hpp"
#include "runtime/parallel.hpp"

namespace gaussib::linalg {

inline constexpr Index kPanelColumns = 32;

/// One reflector, acting on rows [first_row, first_row + size). vector[0] is taken to be 1.
struct Reflection {
  const double* vector;
  double tau;
  int first_row;
  int size;
};

}  // namespace gaussib::linalg

#define GAUSSIB_KERNEL "linalg/reflectors.inl"
#include "runtime/each_target.hpp"

namespace gaussib::linalg {

/// Applies the steps to target, in order.
void apply_in_turn(const std::vector<Reflection>& steps, View target, int threads);

/// H₁ H₂ ... = I - V S⁻ᵀ Vᵀ, where S is the lower triangle of VᵀV with 1 / tau on its diagonal.
struct BlockReflector {
  Matrix v;
  Matrix s;

  /// From reflectors stored as factor_qr leaves them.
  BlockReflector(const ConstView& stored, const ConstVectorView& tau);

  void apply(View target) const;
};

/// target = H₁ H₂ ... target, for reflectors stored as factor_qr leaves them.
void apply_reflectors(const ConstView& stored, const ConstVectorView& tau, View target);

}  // namespace gaussib::linalg
