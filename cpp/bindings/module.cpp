#include "module.hpp"

PYBIND11_MODULE(_core, module) {
  using gaussib::python::Part;
  for (const Part* part = Part::first; part != nullptr; part = part->next) {
    pybind11::module_ scope = part->submodule ? module.def_submodule(part->submodule) : module;
    part->bind(scope);
  }
}
