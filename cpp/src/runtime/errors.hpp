// How bad input is refused.
#pragma once

#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>

#include "gaussib/status.hpp"

namespace gaussib {

namespace detail {

using MessagePart = std::variant<std::string_view, char, long long, double>;

template <class Part>
MessagePart message_part(const Part& part) {
  if constexpr (std::is_same_v<Part, char>) {
    return part;
  } else if constexpr (std::is_integral_v<Part>) {
    return static_cast<long long>(part);
  } else if constexpr (std::is_floating_point_v<Part>) {
    return static_cast<double>(part);
  } else {
    return std::string_view(part);
  }
}

[[noreturn]] void throw_refusal(std::initializer_list<MessagePart> parts);

void record(Status& status, const char* message);

}  // namespace detail

/// Throws std::invalid_argument with the parts, which are text and numbers, one after another.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void refuse(const Parts&... parts) {
  detail::throw_refusal({detail::message_part(parts)...});
}

/// Calls work(). Given a status, a failure goes there instead of being thrown, and returns false.
template <class Work>
bool report_to(Status* status, const Work& work) {
  try {
    work();
    return true;
  } catch (const std::exception& error) {
    if (status == nullptr) throw;
    detail::record(*status, error.what());
    return false;
  }
}

}  // namespace gaussib
