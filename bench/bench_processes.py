"""Processes: leading modes without stacked matrices, state-space windows, and parameter maps."""

from collections.abc import Iterator

import numpy as np
import scipy.linalg

import gaussib as gb
from harness import Row, compare, peak_bytes
from peers import Array, same_up_to_sign

Modes = tuple[Array, Array]


def random_model(states: int, channels: int) -> tuple[Array, Array, Array, Array]:
    rng = np.random.default_rng(states)
    a = rng.standard_normal((states, states))
    a *= 0.98 / np.abs(np.linalg.eigvals(a)).max()
    return a, np.eye(states), rng.standard_normal((channels, states)), np.eye(channels)


def long_memory(channels: int, lags: int) -> Array:
    """Mixed fractional noises plus a state-space process, so that no mode vanishes."""
    mixing = np.random.default_rng(channels).standard_normal((channels, channels))
    slow = [gb.fractional_noise(h).autocov(lags)[:, 0, 0] for h in np.linspace(0.9, 0.6, channels)]
    fast = gb.StateSpace(*random_model(6, channels)).autocov(lags)
    mixed: Array = np.einsum("ik,kl,jk->lij", mixing, slow, mixing)
    return mixed + 0.1 * fast


def ready_made(ib: gb.Bottleneck) -> tuple[Array, Array]:
    """Σx|y and Σx, made outside the timing."""
    explained = ib.cov_xy @ scipy.linalg.solve(ib.cov_y, ib.cov_xy.T, assume_a="pos")
    return np.asfortranarray(ib.cov_x - explained), np.asfortranarray(ib.cov_x)


def subset_eigh(conditional: Array, cov_x: Array, modes: int) -> Modes:
    values, columns = scipy.linalg.eigh(
        conditional, cov_x, subset_by_index=(0, modes - 1), check_finite=False
    )
    return values, columns.T


def same_modes(ours: Modes, theirs: Modes) -> None:
    """Vectors are compared where their modes are far enough apart for eigh to define them."""
    np.testing.assert_allclose(ours[0], theirs[0], rtol=1e-9)
    clear = ours[0] < 1 - 1e-6
    same_up_to_sign((ours[1][clear],), (theirs[1][clear],))


def stationary_row(channels: int, window: int, modes: int, target: float | None = None) -> Row:
    autocov = long_memory(channels, 2 * window)

    def solve() -> gb.Bottleneck:
        return gb.Stationary(autocov).bottleneck(past=window, future=window, modes=modes)

    matrices = ready_made(solve())
    return compare(
        f"stationary, {channels}-channel, windows of {window}, {modes} modes",
        lambda: ((ib := solve()).eigenvalues, ib.vectors),
        {"SciPy": lambda: subset_eigh(*matrices, modes)},
        same_modes,
        target=target,
    )


def state_space_row(states: int, channels: int, window: int, target: float | None = None) -> Row:
    model = random_model(states, channels)

    def solve() -> gb.Bottleneck:
        return gb.StateSpace(*model).bottleneck(past=window, future=window)

    matrices = ready_made(solve())
    return compare(
        f"state space, {states} states, {channels}-channel, windows of {window}, with filters",
        lambda: ((ib := solve()).eigenvalues, ib.vectors),
        {"SciPy": lambda: subset_eigh(*matrices, states)},
        same_modes,
        target=target,
    )


def stationary() -> Iterator[Row]:
    yield stationary_row(4, 512, 16, target=10)
    yield stationary_row(1, 700, 4)
    yield stationary_row(2, 100, 4)
    yield stationary_row(16, 100, 8)


def state_space() -> Iterator[Row]:
    yield state_space_row(20, 4, 512, target=50)
    yield state_space_row(3, 1, 100)
    yield state_space_row(60, 10, 150)


def oscillator_map() -> Iterator[Row]:
    damping, dt = np.geomspace(0.05, 5, 1000)[:, None], np.geomspace(0.01, 10, 1000)

    def ours() -> Modes:
        ib = gb.oscillator(damping, dt).bottleneck()
        return ib.correlations, ib.vectors

    def expm_and_svd() -> Modes:
        """At unit frequency the state is white, so the transition is all that is needed."""
        drift = np.zeros((1000, 1, 2, 2))
        drift[..., 0, 1], drift[..., 1, 0], drift[..., 1, 1] = 1, -1, -2 * damping
        _, correlations, vectors = np.linalg.svd(scipy.linalg.expm(drift * dt[:, None, None]))
        return correlations, vectors

    def agree(mine: Modes, theirs: Modes) -> None:
        np.testing.assert_allclose(mine[0], theirs[0], atol=1e-12)
        same_up_to_sign(mine, theirs)

    yield compare(
        "oscillator map of 1000 × 1000 parameters", ours, {"SciPy": expm_and_svd}, agree, target=50
    )


def long_windows() -> Iterator[Row]:
    work = "stationary, 1-channel, windows of 65,536, 8 modes and the information"
    setup = "import gaussib as gb; gb.solve(1, 1, 0.5)"
    solve = "gb.fractional_noise(0.9).bottleneck(past=65536, future=65536, modes=8).information"
    yield Row(f"{work} (limit: 500 MB)", peak_bytes(setup, solve), {}, unit="B")


GROUPS = [stationary, state_space, oscillator_map, long_windows]
