#pragma once

/// Marks what the shared library exports. All else in it is hidden, its own copy of Eigen included.
#define GAUSSIB_API __attribute__((visibility("default")))
