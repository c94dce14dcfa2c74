// The Gaussian and predictive information bottleneck: the whole interface.
#pragma once

#include "gaussib/filters.hpp"
#include "gaussib/processes.hpp"
#include "gaussib/recordings.hpp"
#include "gaussib/sources/solve.hpp"
