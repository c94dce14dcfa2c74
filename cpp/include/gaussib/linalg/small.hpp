// Factorisations of small matrices of doubles, or of one matrix per SIMD lane.
#pragma once

#include "gaussib/simd/lanes.hpp"

#define GAUSSIB_KERNEL "gaussib/linalg/small_factor.inl"
#include "gaussib/simd/each_target.hpp"

#define GAUSSIB_KERNEL "gaussib/linalg/small_eigen.inl"
#include "gaussib/simd/each_target.hpp"
