"""The bottleneck of given covariances."""

import sys

from numpy.typing import ArrayLike

from gaussib import _core
from gaussib._arguments import (
    ErrorPolicy,
    matrices,
    mode_limit,
    real_array,
    thread_count,
    tolerates_errors,
)
from gaussib._bottleneck import Bottleneck
from gaussib._remote_batch import is_remote_batch, solve_remotely


def solve(
    cov_x: ArrayLike,
    cov_y: ArrayLike,
    cov_xy: ArrayLike,
    *,
    modes: int | None = None,
    errors: ErrorPolicy = "raise",
    threads: int | None = None,
) -> Bottleneck:
    """Solves the Gaussian information bottleneck of X and Y.

    A batch of Dask arrays is solved on the Dask scheduler in use, a chunk at a time.

    Args:
        cov_x: Σx, (..., n, n). Leading axes form a batch, and broadcast.
        cov_y: Σy, (..., m, m).
        cov_xy: Σxy = E[x yᵀ], (..., n, m); a vector will do if n or m is 1.
        modes: Keep only this many leading modes. A request that needs a further one is refused.
        errors: With "nan", a bad problem's results are NaN instead of an error.
        threads: By default, the CPUs that the process may use, capped by OMP_NUM_THREADS.

    Raises:
        ValueError: If the shapes do not match or the matrices are no joint covariance.
    """
    if "dask.array" in sys.modules and is_remote_batch(cov_x, cov_y, cov_xy):
        return solve_remotely(solve, (cov_x, cov_y, cov_xy), modes, errors, threads)
    x = matrices("cov_x", cov_x)
    y = matrices("cov_y", cov_y)
    xy = real_array("cov_xy", cov_xy)
    if xy.ndim < 2:
        xy = xy.reshape(1, -1) if x.shape[-1] == 1 else xy.reshape(-1, 1)
    return Bottleneck(
        _core.solve(x, y, xy, mode_limit(modes), tolerates_errors(errors), thread_count(threads))
    )
