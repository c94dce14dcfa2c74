// The Gaussian and predictive information bottleneck.
#pragma once

#include "results/batch_encoder.hpp"
#include "gaussib/filters.hpp"
#include "gaussib/processes.hpp"
#include "gaussib/recordings.hpp"
#include "dense/solve.hpp"
