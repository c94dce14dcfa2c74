// Bottlenecks of models: state-space and stationary processes.
#pragma once

#include "gaussib/processes/batch_sampling.hpp"
#include "gaussib/processes/catalogue.hpp"
#include "gaussib/processes/state_space.hpp"
#include "gaussib/processes/stationary.hpp"
#include "gaussib/processes/transfer.hpp"
