"""Awkward inputs, and the methods of a result, against a skilled user's NumPy."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import scipy.linalg
import scipy.signal
import threadpoolctl

import gaussib as gb
import peers
from bench_dense import our_modes
from harness import Row, compare
from peers import Array, Problem, same_up_to_sign


def close(ours: Any, theirs: Any) -> None:
    np.testing.assert_allclose(ours, theirs, rtol=1e-5, atol=1e-5)


def against_numpy(work: str, ours: Callable[[], Any], theirs: Callable[[], Any]) -> Row:
    return compare(work, ours, {"NumPy": theirs}, close, target=1)


def pseudo_inverse_modes(x: Array, y: Array, xy: Array, rank: int) -> tuple[Array, Array]:
    """Whitening by eigh, which is how one copes with singular covariances."""
    left, right = (
        vectors[..., -rank:] / np.sqrt(values[..., None, -rank:])
        for values, vectors in map(np.linalg.eigh, (x, y))
    )
    white = left.mT @ xy @ right
    squares, directions = np.linalg.eigh(white @ white.mT)
    return 1 - squares[..., ::-1], (left @ directions).mT


def with_repeats(problem: Problem, count: int) -> Problem:
    index = np.r_[: problem[0].shape[-1], :count]
    return tuple(cov[..., index, :][..., index] for cov in problem)


def awkward_inputs() -> Iterator[Row]:
    def row(work: str, problem: Problem) -> Row:
        def peer() -> tuple[Array, Array]:
            wide = [np.asarray(cov, float) for cov in problem]
            return peers.schur_eigh(*wide) if wide[0].ndim == 2 else peers.whitened_eigh(np, *wide)

        return compare(
            work, partial(our_modes, problem), {"NumPy, SciPy": peer}, same_up_to_sign, target=1
        )

    for n in (5, 13, 17, 23):
        yield row(f"one problem, n = {n}", peers.sample_problem(n, n))
    for name, problem in (
        ("n = 307", peers.sample_problem(307, 307)),
        ("10,007 of 5 × 3", peers.sample_problem(5, 3, (10_007,))),
    ):
        yield row(f"{name}, float32", tuple(cov.astype(np.float32) for cov in problem))
        yield row(f"{name}, strided", tuple(np.repeat(cov, 2, -1)[..., ::2] for cov in problem))
        with threadpoolctl.threadpool_limits(1):
            yield compare(
                f"{name}, one thread",
                lambda problem=problem: gb.solve(*problem, threads=1).vectors,
                {
                    "NumPy, SciPy": partial(
                        peers.schur_eigh
                        if problem[0].ndim == 2
                        else partial(peers.whitened_eigh, np),
                        *problem,
                    )
                },
                lambda ours, theirs: same_up_to_sign((ours,), theirs[1:]),
                target=1,
            )
    yield row("101 of 2 × 149", peers.sample_problem(2, 149, (101,)))
    yield row("101 of 149 × 2", peers.sample_problem(149, 2, (101,)))
    for name, rank, repeats, batch in (
        ("n = 607", 500, 107, ()),
        ("5,003 of 3 × 3", 2, 1, (5003,)),
    ):
        problem = with_repeats(peers.sample_problem(rank, rank, batch), repeats)
        yield compare(
            f"{name}, rank {rank}",
            partial(our_modes, problem),
            {"NumPy": partial(pseudo_inverse_modes, *problem, rank)},
            lambda ours, theirs, rank=rank: close(ours[0][..., :rank], theirs[0]),
            target=1,
        )


def numpy_alphas(values: Array, beta: float) -> Array:
    return np.sqrt(np.maximum(beta * (1 - values) - 1, 0) / values)


def numpy_score(x: Array, y: Array, xy: Array, matrix: Array) -> Array:
    cov_t = matrix @ x @ matrix.mT + np.eye(matrix.shape[-2])
    cov_ty = matrix @ xy
    total, given_y = (
        np.linalg.slogdet(cov)[1] for cov in (cov_t, cov_t - cov_ty @ np.linalg.solve(y, cov_ty.mT))
    )
    return np.stack([total, total - given_y]) / (2 * np.log(2))


def methods_of(name: str, problem: Problem) -> Iterator[Row]:
    x, y, xy = problem
    ib = gb.solve(*problem)
    values, vectors, beta = ib.eigenvalues, ib.vectors, 9.0
    betas = np.geomspace(1.5, 100, 5)
    rows = slice(None if ib.shape else ib.encoder(beta=beta).dimension)
    probe = np.random.default_rng(0).standard_normal((2, x.shape[-1]))

    def matrix() -> Array:
        return numpy_alphas(values, beta)[..., rows, None] * vectors[..., rows, :]

    def cov_y_given_t() -> Array:
        half = matrix() @ xy / np.sqrt(1 + numpy_alphas(values, beta)[..., rows, None] ** 2)
        return y - half.mT @ half

    def curve() -> Array:
        gain = np.maximum((betas[:, None] - 1) * (1 / values - 1)[..., None, :], 1)
        lost = np.maximum(betas[:, None] * (1 - values)[..., None, :], 1)
        rate = 0.5 * np.log2(gain).sum(-1)
        return np.stack([rate, rate - 0.5 * np.log2(lost).sum(-1)])

    yield against_numpy(f"{name}: curve at 5 β", lambda: ib.curve(beta=betas)[1:3], curve)
    yield against_numpy(f"{name}: encoder matrix", lambda: ib.encoder(beta=beta).matrix, matrix)
    yield against_numpy(
        f"{name}: Σy given T", lambda: ib.encoder(beta=beta).cov_y_given_t, cov_y_given_t
    )
    yield against_numpy(
        f"{name}: score", lambda: ib.score(probe)[:2], partial(numpy_score, *problem, probe)
    )


def methods() -> Iterator[Row]:
    yield from methods_of("3 × 3", peers.sample_problem(3, 3))
    yield from methods_of("401 × 397", peers.sample_problem(401, 397))
    yield from methods_of("100,003 of 2 × 2", peers.sample_problem(2, 2, (100_003,)))
    yield from methods_of("5,003 of 11 × 7", peers.sample_problem(11, 7, (5003,)))


def transforms() -> Iterator[Row]:
    for length, channels, past in (
        (1_000_003, 1, 61),
        (200_003, 7, 13),
        (200_003, 53, 1),
        (101, 2, 3),
    ):
        series = scipy.signal.lfilter(
            [1], [1, -0.9], np.random.default_rng(0).standard_normal((length, channels)), axis=0
        )
        ib = gb.fit(series, past=past, future=past, correct=False)
        encoder = ib.encoder(rate=8)
        offset = encoder.encode(np.zeros(past * channels))

        def lagged_products(
            series: Array = series, filters: Array = encoder.filters, offset: Array = offset
        ) -> Array:
            past = filters.shape[1]
            if series.shape[1] == 1:
                return (
                    np.stack([np.convolve(series[:, 0], f[:, 0], "valid") for f in filters], 1)
                    + offset
                )
            return offset + sum(
                series[past - 1 - age : len(series) - age] @ filters[:, age].T
                for age in range(past)
            )

        yield against_numpy(
            f"transform of {length:,} × {channels}, past {past}",
            partial(encoder.transform, series),
            lagged_products,
        )


def explicit_windows(trials: Array, length: int) -> Array:
    """λ from the covariance of every window that touches no gap, in chunks."""
    views = np.lib.stride_tricks.sliding_window_view(trials, 2 * length, axis=1)
    size = 2 * length * trials.shape[-1]
    step = max(8192 // views.shape[1], 1)
    products, total, count = np.zeros((size, size)), np.zeros(size), 0
    for first in range(0, len(views), step):
        for start in range(0, views.shape[1], 8192):
            chunk = views[first : first + step, start : start + 8192].swapaxes(2, 3)
            rows = chunk.astype(float, order="C").reshape(-1, size)
            rows = rows[~np.isnan(rows.sum(axis=1))]
            products += rows.T @ rows
            total += rows.sum(axis=0)
            count += len(rows)
    cov, n = products - np.outer(total, total) / count, size // 2
    return peers.schur_eigh(cov[:n, :n], cov[n:, n:], cov[:n, n:])[0]


def awkward_recordings() -> Iterator[Row]:
    rng = np.random.default_rng(0)
    series = scipy.signal.lfilter([1], [1, -0.9], rng.standard_normal((1, 200_003, 7)), axis=1)
    gaps = np.where(rng.random((1, 200_003, 1)) < 0.03, np.nan, series)
    for work, trials, threads in (
        ("3% of rows missing", gaps, None),
        ("in trials of 17", series[:, :199_988].reshape(-1, 17, 7), None),
        ("float32, column-major", np.asfortranarray(series, np.float32), None),
        ("one thread", series, 1),
    ):
        fit = partial(gb.fit, trials, past=7, future=7, correct=False, threads=threads)
        with threadpoolctl.threadpool_limits(threads):
            yield against_numpy(
                f"fit of 200,003 × 7, windows of 7, {work}",
                lambda fit=fit: fit().eigenvalues,
                partial(explicit_windows, trials, 7),
            )


GROUPS = [awkward_inputs, methods, transforms, awkward_recordings]
