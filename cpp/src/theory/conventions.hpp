// The sign rule and the zero rule, for one problem or one per SIMD lane.
#pragma once

#include "runtime/lanes.hpp"

#define GAUSSIB_KERNEL "theory/conventions.inl"
#include "runtime/each_target.hpp"
