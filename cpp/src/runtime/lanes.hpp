// `Lanes`, a SIMD vector of doubles, and its functions, in the namespace of each target.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "runtime/matrix.hpp"
#include "runtime/targets.hpp"

#define GAUSSIB_KERNEL "runtime/lanes.inl"
#include "runtime/each_target.hpp"

#define GAUSSIB_KERNEL "runtime/elementary.inl"
#include "runtime/each_target.hpp"
