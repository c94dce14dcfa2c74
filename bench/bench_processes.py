"""Processes: leading modes without stacked matrices, state-space windows, and parameter maps."""

from collections.abc import Iterator

import numpy as np
import scipy.linalg
import scipy.signal

import gaussib as gb
from harness import Row, compare, peak_bytes
from peers import Array, same_up_to_sign

Modes = tuple[Array, Array]


def random_model(
    states: int, channels: int, radius: float = 0.98
) -> tuple[Array, Array, Array, Array]:
    rng = np.random.default_rng(states)
    a = rng.standard_normal((states, states))
    a *= radius / np.abs(np.linalg.eigvals(a)).max()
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


def stacked_modes(autocov: Array, window: int) -> Modes:
    """From (..., lags, d, d), by Cholesky factors and `eigh`; batched, so in NumPy."""
    *batch, lags, d, _ = autocov.shape
    both = np.concatenate([np.swapaxes(autocov[..., :0:-1, :, :], -1, -2), autocov], axis=-3)
    steps = np.arange(window)

    def stack(lag: Array) -> Array:
        blocks = np.swapaxes(both[..., lags - 1 + lag, :, :], -3, -2)
        return blocks.reshape(*batch, window * d, window * d)

    cov, cov_yx = stack(steps[:, None] - steps), stack(window + steps[:, None] - steps)
    if batch:
        white = np.linalg.inv(np.linalg.cholesky(cov))
        cross = white @ cov_yx @ np.swapaxes(white, -1, -2)
        values, columns = np.linalg.eigh(-np.swapaxes(cross, -1, -2) @ cross)
        values, vectors = 1 + values, np.swapaxes(columns, -1, -2) @ white
    else:
        root = scipy.linalg.cholesky(cov, lower=True, check_finite=False)
        half = scipy.linalg.solve_triangular(root, cov_yx, lower=True, check_finite=False)
        explained = scipy.linalg.blas.dsyrk(1, half, trans=True, lower=True)
        values, columns = scipy.linalg.eigh(cov - explained, cov, check_finite=False)
        vectors = columns.T
    newest_first = vectors.reshape(*batch, -1, window, d)[..., ::-1, :]
    return values, newest_first.reshape(vectors.shape)


def lagged(a: Array, state_cov: Array, c: Array, r: Array, lags: int) -> Array:
    carried = [state_cov @ np.swapaxes(c, -1, -2)]
    for _ in range(lags - 1):
        carried.append(a @ carried[-1])
    autocov = np.stack([c @ block for block in carried], axis=-3)
    autocov[..., 0, :, :] += r
    return autocov


def same_leading_modes(ours: Modes, theirs: Modes) -> None:
    same_modes(ours, (theirs[0][..., : ours[0].shape[-1]], theirs[1][..., : ours[0].shape[-1], :]))


def many_states_row(states: int, channels: int, window: int, radius: float = 0.98) -> Row:
    a, q, c, r = model = random_model(states, channels, radius)

    def ours() -> Modes:
        ib = gb.StateSpace(*model).bottleneck(past=window, future=window)
        return ib.eigenvalues, ib.vectors

    def theirs() -> Modes:
        state_cov = scipy.linalg.solve_discrete_lyapunov(a, q)
        return stacked_modes(lagged(a, state_cov, c, r, 2 * window), window)

    work = f"state space, {states} states, radius {radius}, {channels}-channel, windows of {window}"
    return compare(f"{work}, both from the model", ours, {"SciPy": theirs}, same_leading_modes)


def many_states() -> Iterator[Row]:
    yield many_states_row(47, 3, 41)
    yield many_states_row(200, 4, 23)
    yield many_states_row(200, 4, 251)
    yield many_states_row(200, 4, 23, 0.99999)


def noisy_batch() -> Iterator[Row]:
    damping = np.linspace(0.1, 0.9, 10_007)
    process = gb.oscillator(damping, 0.3, observe="position", sensor_var=0.1)
    model = process.transition, process.state_cov, process.observation, process.sensor_cov
    yield compare(
        "10,007 oscillators under sensor noise, windows of 7",
        lambda: ((ib := process.bottleneck(past=7, future=7)).eigenvalues, ib.vectors),
        {"NumPy": lambda: stacked_modes(lagged(*model, 14), 7)},
        same_leading_modes,
    )


def information() -> Iterator[Row]:
    autocov = long_memory(1, 2002)[:, 0, 0]

    def by_cholesky() -> float:
        root = scipy.linalg.cholesky(scipy.linalg.toeplitz(autocov).T, overwrite_a=True)
        bits = np.log2(np.diag(root))
        return float(bits[:1001].sum() - bits[1001:].sum())

    yield compare(
        "stationary, 1-channel, windows of 1001, the information",
        lambda: gb.Stationary(autocov).bottleneck(past=1001, future=1001).information,
        {"SciPy": by_cholesky},
        lambda ours, theirs: np.testing.assert_allclose(ours, theirs, rtol=1e-9),
    )


def samples() -> Iterator[Row]:
    length, weights = 1_000_003, np.r_[0.5, np.full(29, 0.01)]
    process = gb.autoregression(weights)

    def by_filter() -> Array:
        noise = np.random.default_rng(0).standard_normal(length + len(weights))[len(weights) :]
        return np.asarray(scipy.signal.lfilter([1], np.r_[1, -weights], noise))

    yield compare(
        "a million samples of an autoregression of order 30",
        lambda: process.sample(length, 0)[:, 0],
        {"SciPy": by_filter},
        lambda ours, theirs: np.testing.assert_allclose(ours[9999:], theirs[9999:], atol=1e-9),
    )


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


GROUPS = [
    stationary,
    information,
    state_space,
    many_states,
    noisy_batch,
    samples,
    oscillator_map,
    long_windows,
]
