// The process around the core: SciPy's BLAS and LAPACK, Ctrl-C, memory and the instruction set.
#include <chrono>
#include <cstring>
#include <string>

#include "arrays.hpp"
#include "module.hpp"
#include "runtime/blas.hpp"
#include "runtime/targets.hpp"

namespace gaussib::python {
namespace {

template <class Routine>
void bind_routine(Routine*& routine, const py::dict& capsules, const char* name) {
  routine = reinterpret_cast<Routine*>(capsules[name].cast<py::capsule>().get_pointer());
}

void raise_pending_signal() {
  using Clock = std::chrono::steady_clock;
  static thread_local Clock::time_point last_check;
  if (Clock::now() - last_check < std::chrono::milliseconds(100)) return;
  Released::with_gil([] {
    last_check = Clock::now();
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  });
}

py::list supported_instruction_sets() {
  py::list names;
  for (std::size_t i = 0; i <= static_cast<std::size_t>(simd::best_target()); ++i) {
    names.append(simd::kTargetNames.at(i));
  }
  return names;
}

void use_instruction_set(const std::string& name) {
  for (std::size_t i = 0; i < simd::kTargetNames.size(); ++i) {
    if (name != simd::kTargetNames.at(i)) continue;
    simd::use_target(static_cast<simd::Target>(i));
    return;
  }
  refuse("unknown instruction set ", name);
}

py::dict build_info() {
  py::dict info;
  info["instruction_set"] = simd::kTargetNames.at(static_cast<std::size_t>(simd::active_target()));
  info["instruction_sets"] = supported_instruction_sets();
  info["threads"] = default_threads();
  info["compiler"] = GAUSSIB_COMPILER;
  info["eigen"] = GAUSSIB_EIGEN_VERSION;
  return info;
}

}  // namespace

void load_lapack() {
  static bool loaded = false;  // guarded by the GIL
  if (loaded) return;
  const py::module_ loader = py::module_::import("gaussib._lapack");
  const py::dict capsules = loader.attr("capsules")();
  const py::object library = loader.attr("library_handle")();
  if (loaded) return;  // Another thread got here while Python code ran.
  lapack::Routines routines{};
  bind_routine(routines.dgemm, capsules, "dgemm");
  bind_routine(routines.dsymm, capsules, "dsymm");
  bind_routine(routines.dsyr2k, capsules, "dsyr2k");
  bind_routine(routines.dsyrk, capsules, "dsyrk");
  bind_routine(routines.dtrsm, capsules, "dtrsm");
  bind_routine(routines.dtrmm, capsules, "dtrmm");
  bind_routine(routines.dpotrf, capsules, "dpotrf");
  bind_routine(routines.dgeqrt, capsules, "dgeqrt");
  bind_routine(routines.dstedc, capsules, "dstedc");
  lapack::use(routines, PyLong_AsVoidPtr(library.ptr()));
  loaded = true;
}

const Part kRuntime(nullptr, [](py::module_& module) {
  interrupt_hook = raise_pending_signal;
  module.attr("version") = GAUSSIB_VERSION;
  module.def("build_info", build_info);
  module.def("memory_limit", memory_limit);
  module.def("use_instruction_set", use_instruction_set);
  // Once SciPy's BLAS threads are woken, they spin on the CPUs that an objective needs.
  module.def("with_serial_blas", [](const py::function& work) {
    load_lapack();
    const SerialBlas serial;
    return work();
  });
  module.def("require_memory", require_memory);
});

}  // namespace gaussib::python
