// Filters that run on a series: streaming, recursive, and learned on a real distribution.
#pragma once

#include "gaussib/filters/frequency_response.hpp"
#include "gaussib/filters/recursive_screen.hpp"
#include "gaussib/filters/sample_objective.hpp"
#include "gaussib/filters/streaming_encoder.hpp"
#include "gaussib/filters/triggered_average.hpp"
