// gaussib._core.solve
#include "gaussib/sources/solve.hpp"

#include "arrays.hpp"
#include "module.hpp"

namespace gaussib::python::for_solve {

const Part kSolve(nullptr, [](py::module_& module) {
  module.def("solve", [](const py::array& cov_x, const py::array& cov_y, const py::array& cov_xy,
                         Index modes, bool tolerant, int threads) {
    const StackView x = stack_view(cov_x);
    const StackView y = stack_view(cov_y);
    const StackView xy = stack_view(cov_xy);
    const Options options{{tolerant ? Errors::nan : Errors::raise, threads}, modes};
    return without_gil([&] { return solve_batch(x, y, xy, options); });
  });
});

}  // namespace gaussib::python::for_solve
