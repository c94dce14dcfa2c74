// The bottleneck of a recording: Moments, and the Fit that they give.
#pragma once

#include "estimate/bootstrap.hpp"
#include "moments/archive.hpp"
#include "moments/moments.hpp"
