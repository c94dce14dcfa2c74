// Bottlenecks of models: state-space and stationary processes.
#pragma once

#include "results/transfer.hpp"
#include "state_space/batch_sampling.hpp"
#include "state_space/catalogue.hpp"
#include "state_space/state_space.hpp"
#include "stationary/stationary.hpp"
