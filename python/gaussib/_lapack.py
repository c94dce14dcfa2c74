"""Finds SciPy's BLAS and LAPACK for the C++ core."""

import ctypes
import re
from typing import Any

from scipy.linalg import cython_blas, cython_lapack

_THREAD_CONTROLS = ("scipy_openblas_{}_num_threads", "openblas_{}_num_threads")


def capsules() -> dict[str, Any]:
    """Every routine by name. Each capsule's own name is the routine's C signature."""
    routines: dict[str, Any] = {**cython_blas.__pyx_capi__, **cython_lapack.__pyx_capi__}
    for name in ("dgemm", "dpotrf"):
        if not re.search(r"char \*, int \*", repr(routines[name])):
            raise ImportError(f"gaussib needs a SciPy with 32-bit BLAS sizes: {routines[name]!r}")
    return routines


def thread_controls() -> tuple[int, int]:
    """The addresses of OpenBLAS's thread getter and setter, or zeros under another BLAS."""
    library = ctypes.CDLL(cython_blas.__file__)
    for pattern in _THREAD_CONTROLS:
        if hasattr(library, pattern.format("set")):
            getter, setter = (
                ctypes.cast(getattr(library, pattern.format(verb)), ctypes.c_void_p).value or 0
                for verb in ("get", "set")
            )
            return getter, setter
    return 0, 0
