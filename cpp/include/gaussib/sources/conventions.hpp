// The sign rule and the zero rule, for one problem or one per SIMD lane.
#pragma once

#include "gaussib/simd/lanes.hpp"

#define GAUSSIB_KERNEL "gaussib/sources/conventions.inl"
#include "gaussib/simd/each_target.hpp"
