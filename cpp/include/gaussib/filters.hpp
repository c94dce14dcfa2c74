// Filters that run on a series: streaming, recursive, and learned on a real distribution.
#pragma once

#include "entropy/sample_objective.hpp"
#include "entropy/triggered_average.hpp"
#include "gaussib/streaming.hpp"
#include "recursive/frequency_response.hpp"
#include "recursive/recursive_screen.hpp"
