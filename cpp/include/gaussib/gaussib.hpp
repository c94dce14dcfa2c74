// The Gaussian and predictive information bottleneck.
#pragma once

#include "dense/solve.hpp"
#include "gaussib/filters.hpp"
#include "gaussib/processes.hpp"
#include "gaussib/recordings.hpp"
#include "results/batch_encoder.hpp"
