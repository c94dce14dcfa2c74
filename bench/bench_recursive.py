"""Recursive filters: learning them and running them."""

from collections.abc import Callable, Iterator

import numpy as np
import scipy.linalg
import scipy.optimize
import scipy.signal

import gaussib as gb
from harness import Row, best_time, compare

FUTURE = 10
SAMPLES = 10_000_000
DLSIM_SAMPLES = 200_000


def resonators(count: int, channels: int) -> gb.StateSpace:
    """Damped rotations, mixed into a few noisy channels."""
    rng = np.random.default_rng(count)
    poles = rng.uniform(0.9, 0.98, count) * np.exp(1j * rng.uniform(0.1, 1.5, count))
    transition = scipy.linalg.block_diag(*([[p.real, -p.imag], [p.imag, p.real]] for p in poles))
    noise = np.eye(2 * count) - transition @ transition.T
    return gb.StateSpace(transition, noise, rng.standard_normal((channels, 2 * count)), 0.5)


def numpy_objective(process: gb.StateSpace, k: int, beta: float) -> Callable[[np.ndarray], float]:
    """rate - β relevance. All that does not depend on the filter is worked out beforehand, and the
    three equations that are left are solved through Kronecker products."""
    a, h, r, p = process.transition, process.observation, process.sensor_cov, process.state_cov
    d, s = h.shape
    ahead = np.vstack([h @ np.linalg.matrix_power(a, j + 1) for j in range(FUTURE)])
    known = ahead.T @ np.linalg.solve(process.bottleneck(future=FUTURE).cov_y, ahead)
    hp, ha, cov_z = h @ p, h @ a, h @ p @ h.T + r
    unit_kk, unit_ks, unit = np.eye(k * k), np.eye(k * s), np.eye(k).ravel()

    def kron(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return (x[:, None, :, None] * y[:, None]).reshape(len(x) * len(y), -1)

    def objective(x: np.ndarray) -> float:
        gain, feedback = x[: k * d].reshape(k, d), x[k * d :].reshape(k, k)
        if np.abs(np.linalg.eigvals(feedback)).max() >= 1:
            return 1e3
        cross = np.linalg.solve(unit_ks - kron(feedback, a), (gain @ hp).ravel()).reshape(k, s)
        mixed = feedback @ cross @ (gain @ ha).T
        drive = np.column_stack([(gain @ cov_z @ gain.T + mixed + mixed.T).ravel(), unit])
        signal, noise = np.linalg.solve(unit_kk - kron(feedback, feedback), drive).T.reshape(
            2, k, k
        )
        total = signal + noise
        logs = np.linalg.slogdet([total, noise, total - cross @ known @ cross.T])[1]
        return (logs[0] - logs[1] - beta * (logs[0] - logs[2])) / (2 * np.log(2))

    return objective


def learning_row(name: str, process: gb.StateSpace, states: int, target: float | None) -> Row:
    """The peer descends once, from a random start, where gaussib tries ten starts or more."""
    beta = 10

    def with_bfgs() -> float:
        rng = np.random.default_rng(0)
        gain = rng.standard_normal(states * len(process.observation))
        feedback = 0.5 * np.eye(states) + 0.1 * rng.standard_normal((states, states))
        start = np.concatenate([gain, feedback.ravel()])
        objective = numpy_objective(process, states, beta)
        return scipy.optimize.minimize(objective, start, method="BFGS").fun

    def equal_or_better(ours: gb.LearnedRecursiveFilter, theirs: float) -> None:
        assert ours.objective <= theirs + 1e-6, (ours.objective, theirs)
        point = np.concatenate([ours.gain.ravel(), ours.feedback.ravel()])
        assert abs(numpy_objective(process, states, beta)(point) - ours.objective) < 1e-6

    return compare(
        f"learn {states} states, {name}",
        lambda: gb.learn_recursive(process, states=states, beta=beta, future=FUTURE),
        {"BFGS on NumPy": with_bfgs},
        equal_or_better,
        target=target,
    )


def learning() -> Iterator[Row]:
    noisy = gb.oscillator(0.25, 0.2, observe="position", sensor_var=0.25)
    yield learning_row("noisy oscillator", noisy, 4, 20)
    yield learning_row("3 resonators in 1 channel", resonators(3, 1), 4, 20)
    yield learning_row("4 resonators in 2 channels", resonators(4, 2), 4, 20)
    yield learning_row("noisy oscillator", noisy, 2, None)


def same_outputs(ours: np.ndarray, theirs: np.ndarray) -> None:
    assert np.abs(ours - np.transpose(theirs)).max() < 1e-8


def running_rows(states: int, channels: int, samples: int, with_dlsim: bool) -> Iterator[Row]:
    rng = np.random.default_rng(states)
    feedback = 0.9 * np.linalg.qr(rng.standard_normal((states, states)))[0]
    f = gb.RecursiveFilter(rng.standard_normal((states, channels)), feedback)
    z = rng.standard_normal((samples, channels))
    columns = np.ascontiguousarray(z.T)
    system = f.to_scipy()
    transfers = [
        scipy.signal.ss2tf(system.A, system.B, system.C, system.D, j) for j in range(channels)
    ]

    def with_lfilter() -> list[np.ndarray]:
        outputs = [scipy.signal.lfilter(b, transfers[0][1], columns[0]) for b in transfers[0][0]]
        for (numerators, denominator), column in zip(transfers[1:], columns[1:], strict=True):
            for output, numerator in zip(outputs, numerators, strict=True):
                output += scipy.signal.lfilter(numerator, denominator, column)
        return outputs

    work = f"run {samples:,} samples, gain {states} × {channels}"
    row = compare(work, lambda: f.run(z), {"lfilter": with_lfilter}, same_outputs, target=2)
    yield row
    if with_dlsim:
        # dlsim is a Python loop of constant cost per sample, and would take half a minute in all.
        seconds, result = best_time(lambda: scipy.signal.dlsim(system, z[:DLSIM_SAMPLES]))
        same_outputs(f.run(z[:DLSIM_SAMPLES]), result[1].T)
        peer = f"dlsim, scaled from {DLSIM_SAMPLES:,} samples,"
        yield Row(work, row.ours, {peer: seconds * samples / DLSIM_SAMPLES}, 100)


def running() -> Iterator[Row]:
    yield from running_rows(1, 1, SAMPLES, False)
    yield from running_rows(2, 1, SAMPLES, False)
    yield from running_rows(4, 1, SAMPLES, True)
    yield from running_rows(4, 2, SAMPLES, False)
    yield from running_rows(12, 1, 1_000_000, False)
    yield from running_rows(2, 1, 10_000, False)


GROUPS = [learning, running]
