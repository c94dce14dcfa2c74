// Factorisations of small matrices of doubles, or of one matrix per SIMD lane.
#pragma once

#include "runtime/lanes.hpp"

#define GAUSSIB_KERNEL "linalg/small_factor.inl"
#include "runtime/each_target.hpp"

#define GAUSSIB_KERNEL "linalg/small_eigen.inl"
#include "runtime/each_target.hpp"
