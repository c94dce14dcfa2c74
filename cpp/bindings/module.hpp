// Each file here binds one part of gaussib._core, and announces it with a constant of this type.
#pragma once

#include <pybind11/pybind11.h>

namespace gaussib::python {

struct Part {
  using Bind = void (*)(pybind11::module_&);

  /// `name` is the submodule to bind into, or null for gaussib._core itself.
  Part(const char* name, Bind binder) noexcept : submodule(name), bind(binder), next(first) {
    first = this;
  }

  const char* submodule;
  Bind bind;
  const Part* next;
  static inline const Part* first = nullptr;
};

}  // namespace gaussib::python
