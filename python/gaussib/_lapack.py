"""Finds SciPy's BLAS and LAPACK for the C++ core."""

import ctypes
import re
import sys
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from typing import Any


def _load_alone(name: str) -> Any:
    """An extension of scipy.linalg without the rest, which takes ten times as long to import."""
    if "scipy.linalg" in sys.modules:
        return import_module(name)
    package: Any = find_spec("scipy.linalg")
    spec: Any = PathFinder.find_spec(name, package.submodule_search_locations)
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    sys.modules.pop(name, None)  # So that a later import binds it to its package as usual.
    return module


cython_blas = _load_alone("scipy.linalg.cython_blas")
cython_lapack = _load_alone("scipy.linalg.cython_lapack")


def capsules() -> dict[str, Any]:
    """Every routine by name. Each capsule's own name is the routine's C signature."""
    routines: dict[str, Any] = {**cython_blas.__pyx_capi__, **cython_lapack.__pyx_capi__}
    for name in ("dgemm", "dpotrf"):
        if not re.search(r"char \*, int \*", repr(routines[name])):
            raise ImportError(f"gaussib needs a SciPy with 32-bit BLAS sizes: {routines[name]!r}")
    return routines


def library_handle() -> int:
    """The dlopen handle under which the core finds the thread controls of SciPy's BLAS."""
    return ctypes.CDLL(cython_blas.__file__)._handle
