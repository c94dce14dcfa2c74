// A test program is a main() that makes checks and returns check::report(). A check that fails
// prints its place, its text and its values.
#pragma once

#include <cmath>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <type_traits>

// CHECK chains comparisons on purpose, and compares sizes with literals.
#pragma GCC diagnostic ignored "-Wparentheses"
#pragma GCC diagnostic ignored "-Wsign-compare"

namespace check {

inline int passed = 0;
inline int failed = 0;

template <class T, class = void>
inline constexpr bool kIsPrintable = false;
template <class T>
inline constexpr bool kIsPrintable<T, std::void_t<decltype(std::cerr << std::declval<T>())>> = true;

template <class T, class = void>
inline constexpr bool kIsMatrix = false;
template <class T>
inline constexpr bool kIsMatrix<T, std::void_t<typename T::Scalar>> = true;

/// A matrix is shown by its shape and its first entries.
template <class T>
std::string text_of(const T& value) {
  std::ostringstream text;
  text.precision(17);
  if constexpr (kIsMatrix<T>) {
    const auto& matrix = value.eval();
    text << matrix.rows() << " x " << matrix.cols() << " [";
    for (int i = 0; i < matrix.size() && i < 4; ++i)
      text << matrix(i % matrix.rows(), i / matrix.rows()) << ' ';
    text << (matrix.size() > 4 ? "...]" : "]");
  } else if constexpr (std::is_enum_v<T>) {
    text << static_cast<int>(value);
  } else if constexpr (kIsPrintable<T>) {
    text << value;
  } else {
    text << '?';
  }
  return text.str();
}

struct Outcome {
  bool ok;
  std::string values;

  Outcome(bool holds, std::string shown = "") : ok(holds), values(std::move(shown)) {}
  explicit operator bool() const { return ok; }
};

/// The left side of a comparison. CHECK(a == b) is read as (Start() <= a) == b.
template <class A>
struct Left {
  const A& a;

  explicit operator bool() const { return static_cast<bool>(a); }
  operator Outcome() const { return static_cast<bool>(a); }

#define CHECK_COMPARISON(op)                               \
  template <class B>                                       \
  Outcome operator op(const B& b) const {                  \
    if (a op b) return true;                               \
    return {false, text_of(a) + " " #op " " + text_of(b)}; \
  }
  CHECK_COMPARISON(==)
  CHECK_COMPARISON(!=)
  CHECK_COMPARISON(<)
  CHECK_COMPARISON(<=)
  CHECK_COMPARISON(>)
  CHECK_COMPARISON(>=)
#undef CHECK_COMPARISON
};

struct Start {
  template <class A>
  Left<A> operator<=(const A& a) const {
    return {a};
  }
};

/// Matrices are compared by their Frobenius distance.
template <class A, class B>
Outcome near(const A& a, const B& b, double tolerance) {
  double distance = HUGE_VAL;
  if constexpr (!kIsMatrix<A>) {
    distance = a == b ? 0 : std::abs(static_cast<double>(a) - static_cast<double>(b));
  } else if (a.rows() == b.rows() && a.cols() == b.cols()) {
    distance = (a - b).norm();
  }
  if (distance <= tolerance) return true;
  return {false, text_of(a) + " is " + text_of(distance) + " from " + text_of(b)};
}

template <class Call>
Outcome refuses(const Call& call, const char* words) {
  try {
    call();
  } catch (const std::invalid_argument& error) {
    return {std::string(error.what()).find(words) != std::string::npos, error.what()};
  }
  return {false, "no refusal"};
}

inline void record(const Outcome& outcome, const char* file, int line, const char* what) {
  ++(outcome.ok ? passed : failed);
  if (!outcome.ok)
    std::cerr << file << ":" << line << ": " << what << "\n    " << outcome.values << "\n";
}

inline int report() {
  std::cout << passed << " passed, " << failed << " failed\n";
  return failed == 0 && passed > 0 ? 0 : 1;
}

}  // namespace check

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define CHECK(condition) check::record(check::Start() <= condition, __FILE__, __LINE__, #condition)

#define CHECK_NEAR(a, b, tolerance) \
  check::record(check::near(a, b, tolerance), __FILE__, __LINE__, #a " is not near " #b)

/// The expression throws std::invalid_argument, with `words` in its message.
#define CHECK_REFUSES(expression, words)                                                \
  check::record(check::refuses([&] { (void)(expression); }, words), __FILE__, __LINE__, \
                #expression " is not refused with: " words)
