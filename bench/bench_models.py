"""Making a process and asking it for things other than modes, against the shortest SciPy route."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import scipy.linalg

import gaussib as gb
from bench_processes import long_memory, random_model
from harness import Row, compare
from peers import Array

close = partial(np.testing.assert_allclose, rtol=1e-7, atol=1e-9)


def sde_row(states: int) -> Row:
    drift = random_model(states, 1)[0] - 1.1 * np.eye(states)

    def by_scipy() -> Array:
        step = scipy.linalg.expm(0.3 * drift)
        cov = scipy.linalg.solve_continuous_lyapunov(drift, -np.eye(states))
        return np.asarray(cov - step @ cov @ step.T)

    return compare(
        f"`from_sde`, {states} states",
        lambda: gb.StateSpace.from_sde(drift, np.eye(states), 0.3).process_cov,
        {"SciPy": by_scipy},
        close,
        target=1,
    )


def kalman_row(states: int, channels: int) -> Row:
    a, q, c, r = model = random_model(states, channels)
    process = gb.StateSpace(*model)

    def by_scipy() -> Array:
        cov = scipy.linalg.solve_discrete_are(a.T, c.T, q, r)
        return np.linalg.solve(c @ cov @ c.T + r, c @ cov).T

    work = f"`kalman`, {states} states, {channels}-channel"
    return compare(work, lambda: process.kalman().gain, {"SciPy": by_scipy}, close, target=1)


def state_space() -> Iterator[Row]:
    yield from map(sde_row, (5, 53, 307))
    yield kalman_row(5, 2)
    yield kalman_row(101, 7)


def batch_sample_row(count: int, length: int) -> Row:
    """The two sides use their random numbers in different orders, so their variances must agree."""
    process = gb.oscillator(np.linspace(0.3, 0.9, count), 0.5, observe="position", sensor_var=0.1)

    def by_numpy() -> Array:
        normal = np.random.default_rng(0).standard_normal
        times = partial(np.einsum, "bij,bj->bi")
        root = np.linalg.cholesky(process.process_cov)
        state = times(np.linalg.cholesky(process.state_cov), normal((count, 2)))
        path = 0.1**0.5 * normal((length, count))
        for sample in path:
            state = times(process.transition, state) + times(root, normal((count, 2)))
            sample += state[:, 0]
        return path

    return compare(
        f"`sample`, {count:,} oscillators, {length:,} samples each",
        lambda: process.sample(length, 0),
        {"NumPy": by_numpy},
        lambda ours, theirs: np.testing.assert_allclose(ours.var(), theirs.var(), rtol=0.03),
        target=1,
    )


def batch_samples() -> Iterator[Row]:
    yield batch_sample_row(10_007, 11)
    yield batch_sample_row(1009, 101)
    yield batch_sample_row(101, 10_007)


def spectrum_row(count: int) -> Row:
    """The peer's transform is all that it does; gaussib also checks the spectrum and its lags."""
    spectrum = 1 / (1.81 - 1.8 * np.cos(np.linspace(0, np.pi, count)))
    return compare(
        f"`from_spectrum`, {count:,} frequencies",
        lambda: gb.Stationary.from_spectrum(spectrum).autocov(count)[:, 0, 0],
        {"NumPy": lambda: np.fft.irfft(spectrum)[:count]},
        close,
        target=1,
    )


def short_windows_row(lags: int, window: int) -> Row:
    autocov = long_memory(1, lags)[:, 0, 0]

    def by_scipy() -> Array:
        cov = scipy.linalg.toeplitz(autocov[:window])
        cross = scipy.linalg.hankel(autocov[1 : window + 1], autocov[window : 2 * window])
        given = cov - cross @ scipy.linalg.solve(cov, cross, assume_a="pos")
        return np.asarray(scipy.linalg.eigh(given, cov)[0])

    return compare(
        f"windows of {window} on an autocovariance of {lags:,} lags",
        lambda: gb.Stationary(autocov).bottleneck(past=window, future=window).eigenvalues,
        {"SciPy": by_scipy},
        close,
        target=1,
    )


def stationary() -> Iterator[Row]:
    yield from map(spectrum_row, (257, 5000, 65_537))
    yield short_windows_row(101, 13)
    yield short_windows_row(10_007, 13)


GROUPS = [state_space, batch_samples, stationary]
