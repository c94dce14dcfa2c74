#include "runtime/errors.hpp"

#include <cstdio>
#include <locale>
#include <sstream>

// NaN marks gaps and failures throughout, and several sums depend on the order of their terms.
#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__
#error "gaussib's own sources must be compiled without -ffast-math"
#endif

namespace gaussib::detail {

void throw_refusal(std::initializer_list<MessagePart> parts) {
  std::ostringstream message;
  message.imbue(std::locale::classic());
  message.precision(9);
  for (const MessagePart& part : parts) {
    std::visit([&](const auto& value) { message << value; }, part);
  }
  throw std::invalid_argument(message.str());
}

void record(Status& status, const char* message) {
  if (status.ok()) std::snprintf(status.message, sizeof status.message, "%s", message);
}

}  // namespace gaussib::detail
