"""What a skilled user writes with NumPy, SciPy or PyTorch, and problems to try it on."""

from typing import Any

import numpy as np
import scipy.linalg
from numpy.typing import NDArray

Array = NDArray[np.float64]
Problem = tuple[Array, Array, Array]


def sample_problem(n: int, m: int, batch: tuple[int, ...] = (), decay: float = 0.0) -> Problem:
    """Sample covariances of independent noise, whose correlations fill an interval closely.

    With `decay`, X and Y also share signals whose correlations fall by that factor per mode.
    """
    rng = np.random.default_rng(n + m)
    samples = rng.standard_normal((*batch, n + m, 2 * (n + m)))
    joint = samples @ np.swapaxes(samples, -1, -2) / samples.shape[-1]
    x, y, xy = (np.array(a) for a in (joint[..., :n, :n], joint[..., n:, n:], joint[..., :n, n:]))
    if decay:
        k = min(n, m, 256)
        left, right = (
            np.linalg.cholesky(cov) @ np.linalg.qr(rng.standard_normal((len(cov), k)))[0]
            for cov in (x, y)
        )
        xy = left * (0.95 * decay ** np.arange(k)) @ right.T
    return x, y, xy


def schur_eigh(x: Array, y: Array, xy: Array, modes: int | None = None) -> tuple[Array, Array]:
    """The Schur complement and eigh(a, b), with no spare copies. Returns λ and the rows v."""
    half = scipy.linalg.solve_triangular(
        scipy.linalg.cholesky(y, lower=True, check_finite=False),
        xy.T,
        lower=True,
        check_finite=False,
    )
    conditional = scipy.linalg.blas.dsyrk(-1.0, half, 1.0, x.T, trans=1, lower=1)
    del half
    subset = None if modes is None else (0, modes - 1)
    values, columns = scipy.linalg.eigh(
        conditional, x.T, overwrite_a=True, check_finite=False, subset_by_index=subset
    )
    k = min(xy.shape)
    return values[:k], columns.T[:k]


def textbook(x: Array, y: Array, xy: Array) -> tuple[Array, Array]:
    """The eigenvectors of Σx|y Σx⁻¹, as the sources print it."""
    regression = (x - xy @ np.linalg.inv(y) @ xy.T) @ np.linalg.inv(x)
    values, columns = np.linalg.eig(regression.T)
    order = np.argsort(values.real)[: min(xy.shape)]
    rows = columns.real.T[order]
    return values.real[order], rows / np.sqrt(np.sum(rows @ x * rows, axis=1, keepdims=True))


def whitened_eigh(xp: Any, x: Any, y: Any, xy: Any) -> tuple[Any, Any]:
    """Cholesky whitening and eigh on the smaller side, over a batch; `xp` is NumPy or PyTorch."""
    solve = np.linalg.solve
    lower, upper = solve, solve
    if xp is not np:
        lower = lambda a, b: xp.linalg.solve_triangular(a, b, upper=False)  # noqa: E731
        upper = lambda a, b: xp.linalg.solve_triangular(a, b, upper=True)  # noqa: E731
    root_x = xp.linalg.cholesky(x)
    white = lower(xp.linalg.cholesky(y), lower(root_x, xy).mT).mT
    if xy.shape[-2] <= xy.shape[-1]:
        squares, directions = xp.linalg.eigh(white @ white.mT)
    else:
        squares, right = xp.linalg.eigh(white.mT @ white)
        directions = white @ right / xp.sqrt(squares)[..., None, :]
    vectors = upper(root_x.mT, directions).mT
    return np.asarray(1 - squares)[..., ::-1], np.asarray(vectors)[..., ::-1, :]


def prefix_curve(values: Array, betas: Array) -> tuple[Array, Array]:
    """Rate and relevance from prefix sums and one search."""
    squares = np.maximum(1 - values, 1e-300)
    rate_sums = np.concatenate([[0], np.cumsum(np.log2(squares / values))])
    relevance_sums = np.concatenate([[0], np.cumsum(np.log2(values))])
    active = np.searchsorted(1 / squares, betas)
    return (
        0.5 * (active * np.log2(betas - 1) + rate_sums[active]),
        0.5 * (active * np.log2(1 - 1 / betas) - relevance_sums[active]),
    )


def encoder_matrix(values: Array, rows: Array, beta: float) -> Array:
    active = values[: np.count_nonzero(beta * (1 - values) > 1)]
    return np.sqrt((beta * (1 - active) - 1) / active)[:, None] * rows[: len(active)]


def same_up_to_sign(ours: tuple[Array, ...], theirs: tuple[Array, ...]) -> None:
    for mine, other in zip(ours, theirs, strict=True):
        step = max(len(mine) // 1000, 1)
        np.testing.assert_allclose(
            np.abs(mine[::step]), np.abs(other[::step]), rtol=1e-5, atol=1e-5
        )
