// Lets one program test both backends: LAPACK is linked, but used only under TEST_ON_LAPACK.
#include <cstdlib>

#include "gaussib/lapack.hpp"

namespace {

// This follows linked_lapack.cpp, whose constructor has a priority.
[[gnu::constructor]] void choose_backend() {
  if (!gaussib::lapack::is_present()) std::abort();
  if (std::getenv("TEST_ON_LAPACK") == nullptr) gaussib::lapack::use({});
}

}  // namespace
