// The bottleneck of given covariances.
#pragma once

#include "dense/solve.hpp"
