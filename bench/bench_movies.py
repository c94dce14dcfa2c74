"""Patches of a movie, the non-Gaussian objective and models of cells, against NumPy."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.linalg import solve_toeplitz
from scipy.signal import lfilter

import gaussib as gb
import peers
from gaussib import retina
from gaussib._core import learning
from harness import Row, best_time, compare, peak_bytes
from peers import Array

CLIP = Path(__file__).parents[1] / "examples" / "data" / "cockatoo.npy"
PAST, FUTURE, PRICE = 8, 4, 0.1
STEP, REACH = 0.5, 11  # the library's grid for one filter
CHUNK = 16384  # points that stay in the cache
# Row p holds the coefficients of fᵖ in the cubic B-spline's four weights.
SPLINE = np.array([[1, 4, 1, 0], [-3, 0, 3, 0], [3, -6, 3, 0], [-1, 3, -3, 1]]) / 6


def our_fit(frames: Array, size: int, window: int, correct: bool = False) -> tuple[Array, Array]:
    ib = gb.fit(gb.movies.patches(frames, size), past=window, future=window, correct=correct)
    return ib.eigenvalues, ib.vectors


def numpy_fit(frames: Array, size: int, window: int) -> tuple[Array, Array]:
    """One symmetric product for each chunk of explicit windows, then eigh(a, b)."""
    pixels = sliding_window_view(frames - frames.mean(), (size, size), axis=(1, 2))
    n = window * size * size
    step = max(2**22 // (2 * n * len(frames)), 1)
    products, sums, count = np.zeros((2 * n, 2 * n)), np.zeros(2 * n), 0
    for row in range(pixels.shape[1]):
        trials = pixels[:, row].swapaxes(0, 1).reshape(pixels.shape[2], -1)
        windows = sliding_window_view(trials, 2 * n, axis=1)[:, :: size * size]
        for first in range(0, len(windows), step):
            chunk = np.ascontiguousarray(windows[first : first + step]).reshape(-1, 2 * n)
            products += chunk.T @ chunk
            sums += np.ones(len(chunk)) @ chunk
            count += len(chunk)
    cov = (products - np.outer(sums, sums) / count) / (count - 1)
    past = np.arange(n).reshape(window, -1)[::-1].ravel()
    return peers.schur_eigh(cov[np.ix_(past, past)], cov[n:, n:], cov[past, n:])


def same_modes(ours: tuple[Array, Array], theirs: tuple[Array, Array]) -> None:
    np.testing.assert_allclose(ours[0], theirs[0], atol=1e-8)
    peers.same_up_to_sign((ours[1][:3],), (theirs[1][:3],))


def fit() -> Iterator[Row]:
    frames = np.load(CLIP)
    for size, window, target in [(8, 8, 5), (4, 8, None), (1, 8, None), (4, 2, None)]:
        row = compare(
            f"fit of {size} × {size} patches at every position of the clip, windows of {window}",
            partial(our_fit, frames, size, window),
            {"chunked NumPy": partial(numpy_fit, frames, size, window)},
            same_modes,
            target=target,
        )
        yield row
        if target:
            seconds = best_time(partial(our_fit, frames, size, window, correct=True))[0]
            yield Row("the same with the default correction", seconds, row.peers, target)


def numpy_entropy(points: Array) -> tuple[float, Array]:
    """The library's estimator. Binning sums powers of the offset within a cell, which needs fewer
    passes than the four weights do."""
    first = np.floor(points.min() / STEP) - REACH - 3
    size = int(points.max() / STEP - first) + REACH + 5
    powers, placed = np.zeros((4, size)), []
    for start in range(0, len(points), CHUNK):
        offsets = points[start : start + CHUNK] * (1 / STEP) - (first + 1)
        cells = offsets.astype(np.intp)
        offsets -= cells
        squares = offsets * offsets
        for power, weights in enumerate((None, offsets, squares, squares * offsets)):
            powers[power] += np.bincount(cells, weights, size)
        placed.append((cells, offsets))
    mass = sum(np.convolve(powers[p], SPLINE[p]) for p in range(4))
    kernel = np.exp(-0.5 * np.arange(-REACH, REACH + 1) ** 2 / (STEP**-2 - 1 / 3))
    kernel /= kernel.sum()
    probabilities = np.convolve(mass, kernel, "same") / len(points)
    logs = np.log2(np.maximum(probabilities, 1e-300))
    field = np.convolve(logs, kernel, "same") / (-len(points) * STEP)
    a, b, c = (p * np.correlate(field, SPLINE[p]) for p in (1, 2, 3))
    gradient = [a.take(i) + f * (b.take(i) + f * c.take(i)) for i, f in placed]
    bits = np.log2(STEP / np.sqrt(2 * np.pi * np.e)) - probabilities @ logs
    return bits, np.concatenate(gradient)


def numpy_filter(series: Array, weights: Array) -> Array:
    if series.shape[1] == 1:
        return np.convolve(series[:, 0], weights[:, 0], "valid")
    taps, by_age = len(weights), weights @ series.T
    code = by_age[0, taps - 1 :]
    for age in range(1, taps):
        code += by_age[age, taps - 1 - age : len(series) - age]
    return code


def numpy_adjoint(series: Array, gradient: Array) -> Array:
    taps = len(series) - len(gradient) + 1
    if series.shape[1] == 1:
        return np.correlate(series[:, 0], gradient)[::-1]
    shifted = sliding_window_view(np.pad(gradient, taps - 1), len(series))
    return (np.ascontiguousarray(shifted) @ series).ravel()


def numpy_objective(series: Array, w: Array, b: Array) -> tuple[float, Array, Array]:
    past, future = series[:-FUTURE], series[PAST:]
    code = numpy_filter(past, w.reshape(PAST, -1))
    rate, by_code = numpy_entropy(code)
    wasted, by_residual = numpy_entropy(code - numpy_filter(future, b.reshape(FUTURE, -1)))
    by_w = numpy_adjoint(past, (PRICE - 1) * by_code + by_residual)
    return (PRICE - 1) * rate + wasted, by_w, -numpy_adjoint(future, by_residual)


def objective_problem(windows: int, channels: int) -> tuple[Array, Array, Array]:
    """A heavy-tailed series, and a filter and predictor of about 4 bits."""
    rng = np.random.default_rng(0)
    shocks = rng.laplace(size=(channels, windows + PAST + FUTURE - 1))
    w, b = (rng.normal(0, 2 / channels**0.5, (1, taps * channels)) for taps in (PAST, FUTURE))
    return lfilter([1], [1, -0.9], shocks).T, w, b


def our_objective(series: Array) -> learning.Objective:
    length, channels = series.shape
    offsets, count = range(0, length * channels, length), np.array([length - PAST - FUTURE + 1])
    past, future = (
        learning.WindowMatrix(series.T.ravel(), offsets, taps, np.array([start]), count)
        for taps, start in [(PAST, 0), (FUTURE, PAST)]
    )
    return learning.Objective(past, future, 1, 0)


def same_loss(ours: tuple[Array, ...], theirs: tuple[Array, ...]) -> None:
    for mine, other in zip((ours[0], *ours[3:]), theirs, strict=True):
        np.testing.assert_allclose(np.ravel(mine), np.ravel(other), rtol=1e-6, atol=1e-8)


def objective() -> Iterator[Row]:
    for windows, channels, target in [(10**6, 1, 3), (10**6, 16, 3), (10**4, 1, None)]:
        series, w, b = objective_problem(windows, channels)
        yield compare(
            f"non-Gaussian objective and gradient, {windows:,} windows × {channels} channels",
            partial(our_objective(series), w, b, PRICE, 0, 0),
            {"NumPy": partial(numpy_objective, series, w, b)},
            same_loss,
            target=target,
        )


def numpy_average(stimulus: Array, spikes: Array, past: int) -> Array:
    """(cells, past, channels)"""
    weights = spikes[past - 1 :] / spikes[past - 1 :].sum(axis=0) - 1 / (len(spikes) - past + 1)
    if stimulus.shape[1] == spikes.shape[1] == 1:
        return np.correlate(stimulus[:, 0], weights[:, 0])[None, ::-1, None]
    shifts = (stimulus[past - 1 - age : len(stimulus) - age] for age in range(past))
    return np.stack([weights.T @ shifted for shifted in shifts], axis=1)


def numpy_cell(stimulus: Array, spikes: Array, past: int) -> tuple[Array, Array, Array]:
    """A filter that is whitened as if the covariance were Toeplitz, and counts in 24 quantiles."""
    x = stimulus[:, 0] - stimulus.mean()
    autocov = [x[lag:] @ x[: len(x) - lag] for lag in range(past)]
    weights = solve_toeplitz(autocov, numpy_average(stimulus, spikes, past).ravel())
    drive = np.convolve(x, weights, "valid")
    ranges = np.searchsorted(np.quantile(drive, np.arange(1, 24) / 24), drive)
    sizes = np.bincount(ranges)
    return weights, *(np.bincount(ranges, each) / sizes for each in (drive, spikes[past - 1 :, 0]))


def same_filter(ours: retina.LinearNonlinear, theirs: tuple[Array, ...]) -> None:
    assert np.corrcoef(ours.filter.ravel(), theirs[0])[0, 1] > 0.999


def cells() -> Iterator[Row]:
    rng = np.random.default_rng(0)
    for bins, channels, count, past in [(50_021, 37, 5, 13), (10**5, 1, 8, 45), (10**6, 1, 1, 31)]:
        stimulus = rng.standard_normal((bins, channels))
        spikes = rng.poisson(np.exp(stimulus[:, :1] - 2), (bins, count))
        yield compare(
            f"plain spike-triggered average, {bins:,} bins × {channels} channels, {count} cells",
            partial(retina.spike_triggered_average, stimulus, spikes, past=past, whiten=False),
            {"NumPy": partial(numpy_average, stimulus, spikes, past)},
            partial(np.testing.assert_allclose, atol=1e-10),
        )
    yield compare(
        f"linear-nonlinear fit, {bins:,} bins",
        partial(retina.LinearNonlinear.fit, stimulus, spikes, past=past),
        {"NumPy": partial(numpy_cell, stimulus, spikes, past)},
        same_filter,
        target=2,
    )


def placement() -> Iterator[Row]:
    """NumPy is handed the covariances and the bound, and uses the closed form for one filter."""
    stimulus = gb.fractional_noise(0.9).bottleneck(past=61, future=31)
    weights, rates = np.exp(-np.arange(61) / 7), np.linspace(0.01, 8, 200)

    def by_numpy() -> Array:
        cross = weights @ stimulus.cov_xy
        share = (
            cross @ np.linalg.solve(stimulus.cov_y, cross) / (weights @ stimulus.cov_x @ weights)
        )
        relevance = -np.log2(1 - share * (1 - 4**-rates)) / 2
        return np.asarray(relevance / stimulus.curve(rate=rates).relevance)

    yield compare(
        "`place`, one filter of 61 samples at 200 rates",
        lambda: retina.place(weights, stimulus, rate=rates).efficiency,
        {"NumPy": by_numpy},
        partial(np.testing.assert_allclose, rtol=1e-9),
    )


def memory() -> Iterator[Row]:
    setup = "from bench_movies import *; frames = np.load(CLIP); our_fit(frames[:, :2], 1, 2)"
    learn = "gb.learn_filters(gb.movies.patches(frames, 4), past=8, future=4, beta=10, starts=1)"
    for work, statement in [
        ("the fit of 8 × 8 patches, whose window matrix has 6.0 GB", "our_fit(frames, 8, 8)"),
        ("learning on 4 × 4 patches, whose window matrix has 1.3 GB", learn),
    ]:
        peak = peak_bytes(f"{setup}; import scipy.optimize", statement)
        yield Row(f"peak memory of {work}", peak, {}, unit="B")


GROUPS = [fit, objective, cells, placement, memory]
