// Errors without exceptions.
#pragma once

namespace gaussib {

/// Bad input throws std::invalid_argument. A call that is given a Status reports there instead, and
/// its result is NaN. So the calls of an inner loop serve a program built with -fno-exceptions.
///
/// A call that succeeds leaves the status alone, so one check can follow many calls.
struct Status {
  /// What went wrong first, or "" if nothing did.
  char message[256] = "";

  /// Whether every call so far has succeeded.
  bool ok() const { return message[0] == '\0'; }
};

}  // namespace gaussib
