// Filters that run on a series: streaming, recursive, and learned on a real distribution.
#pragma once

#include "recursive/frequency_response.hpp"
#include "recursive/recursive_screen.hpp"
#include "entropy/sample_objective.hpp"
#include "results/streaming_encoder.hpp"
#include "entropy/triggered_average.hpp"
