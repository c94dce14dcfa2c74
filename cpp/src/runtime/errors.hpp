// How bad input is refused.
#pragma once

#include <sstream>
#include <stdexcept>

namespace gaussib {

/// Throws std::invalid_argument with the parts written one after another.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void refuse(const Parts&... parts) {
  std::ostringstream message;
  message.precision(9);
  (message << ... << parts);
  throw std::invalid_argument(message.str());
}

}  // namespace gaussib
