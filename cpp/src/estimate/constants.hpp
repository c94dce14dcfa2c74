// Every choice that the estimator makes by a number. docs/estimator.md derives the rest.
#pragma once

#include "runtime/matrix.hpp"

namespace gaussib::estimator {

/// Each fold costs a solve. With five, a fold trains on enough to find nearly every mode that the
/// whole recording shows.
inline constexpr Index kFolds = 5;

/// The gaps beside a fold never leave it less than this share of the windows to train on.
inline constexpr double kLeastTraining = 0.4;

/// Modes are tested one by one down to the edge that independent noise would reach, and this many
/// more, so that a weak mode still finds its match in a fold where noise outranks it.
inline constexpr Index kSpareModes = 8;

/// Shrunk modes have no such edge, so one is tested for this many windows, besides the spare ones.
inline constexpr double kWindowsPerShrunkMode = 8;

/// The chance of error that each of the three ways to a first mode is allowed: as the strongest, as
/// any other, or pooled. With the choice among modes that matching implies, noise keeps a mode in
/// about 2% of recordings.
inline constexpr double kLevel = 0.005;

/// A mode has unit variance in training. If it has less than this when held out, it lives in a few
/// events, and its correlation is judged as if the missing variance were noise.
inline constexpr double kLeastVariance = 0.25;

/// Two spreads that should agree are alike while one is at most this many times the other. That
/// judges the folds against the blocks, where chance goes further in 0.3% of recordings, and a loud
/// block's mode against its other directions.
inline constexpr double kAlike = 2;

/// Windows that really repeat each other have variables whose variance given the others is either
/// far above rounding, or rounding itself. A smooth series has every size in between. This is the
/// most that its inverse may be: about the middle of a double's digits.
inline constexpr double kLargestRepeatCondition = 1e8;

}  // namespace gaussib::estimator
