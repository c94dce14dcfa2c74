// A test program is a main() that makes checks and returns check::report().
#pragma once

#include <cmath>
#include <iostream>
#include <stdexcept>
#include <string>

namespace check {

inline int passed = 0;
inline int failed = 0;

inline void record(bool ok, const char* file, int line, const std::string& what) {
  ++(ok ? passed : failed);
  if (!ok) std::cerr << file << ":" << line << ": " << what << "\n";
}

inline double distance(double a, double b) { return a == b ? 0 : std::abs(a - b); }

/// The Frobenius distance of two Eigen matrices; infinite if their shapes differ.
template <class A, class B, class = typename A::Scalar>
double distance(const A& a, const B& b) {
  return a.rows() == b.rows() && a.cols() == b.cols() ? (a - b).norm() : HUGE_VAL;
}

template <class Call>
bool refuses(const Call& call, const char* words) {
  try {
    call();
  } catch (const std::invalid_argument& error) {
    return std::string(error.what()).find(words) != std::string::npos;
  }
  return false;
}

inline int report() {
  std::cout << passed << " passed, " << failed << " failed\n";
  return failed == 0 && passed > 0 ? 0 : 1;
}

}  // namespace check

#define CHECK(condition) check::record(condition, __FILE__, __LINE__, #condition)

#define CHECK_NEAR(a, b, tolerance) \
  check::record(check::distance(a, b) <= (tolerance), __FILE__, __LINE__, #a " is not near " #b)

/// The expression throws std::invalid_argument, with `words` in its message.
#define CHECK_REFUSES(expression, words)                                                \
  check::record(check::refuses([&] { (void)(expression); }, words), __FILE__, __LINE__, \
                #expression " is not refused with: " words)
