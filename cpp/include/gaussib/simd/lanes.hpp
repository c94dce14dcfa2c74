// `Lanes`, a SIMD vector of doubles, and its functions, in the namespace of each target.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "gaussib/simd/targets.hpp"
#include "gaussib/support/matrix.hpp"

#define GAUSSIB_KERNEL "gaussib/simd/lanes.inl"
#include "gaussib/simd/each_target.hpp"

#define GAUSSIB_KERNEL "gaussib/simd/elementary.inl"
#include "gaussib/simd/each_target.hpp"
