// The bottleneck of a recording: Moments, and the Fit that they give.
#pragma once

#include "gaussib/recordings/archive.hpp"
#include "gaussib/recordings/bootstrap.hpp"
#include "gaussib/recordings/moments.hpp"
