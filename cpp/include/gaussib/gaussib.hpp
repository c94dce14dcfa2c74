// The Gaussian and predictive information bottleneck.
#pragma once

#include "gaussib/bottleneck/batch_encoder.hpp"
#include "gaussib/filters.hpp"
#include "gaussib/processes.hpp"
#include "gaussib/recordings.hpp"
#include "gaussib/sources/solve.hpp"
