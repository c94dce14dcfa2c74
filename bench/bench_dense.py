"""One dense problem, against the Schur complement and scipy.linalg.eigh(a, b)."""

import tempfile
from collections.abc import Iterator
from functools import cache, partial

import numpy as np

import gaussib as gb
import peers
from harness import Row, best_time, compare, peak_bytes
from peers import Array, Problem, same_up_to_sign

BETAS = np.geomspace(1.01, 1e4, 256)
problem_of = cache(peers.sample_problem)


def our_modes(problem: Problem, modes: int | None = None) -> tuple[Array, Array]:
    ib = gb.solve(*problem, modes=modes)
    return ib.eigenvalues, ib.vectors


def our_curve_and_encoder(problem: Problem, beta: float) -> tuple[Array, ...]:
    ib = gb.solve(*problem)
    curve = ib.curve(beta=BETAS)
    return curve.rate, curve.relevance, ib.encoder(beta=beta).matrix


def curve_and_encoder(values: Array, rows: Array, beta: float) -> tuple[Array, ...]:
    return *peers.prefix_curve(values, BETAS), peers.encoder_matrix(values, rows, beta)


def both_jobs(n: int, m: int, targets: tuple[float | None, float | None]) -> Iterator[Row]:
    """The peer's eigh is the same in both jobs, so it is timed once."""
    problem = problem_of(n, m)
    solvers = {"SciPy": peers.schur_eigh} | ({"inv and eig": peers.textbook} if n <= 512 else {})
    solved = {name: best_time(partial(solver, *problem)) for name, solver in solvers.items()}
    modes = solved["SciPy"][1]
    beta = float(np.mean(1 / (1 - modes[0][15:17])))
    extra, expected = best_time(partial(curve_and_encoder, *modes, beta))
    size = f"n = {n}" if n == m else f"{n} × {m}"

    seconds, found = best_time(partial(our_curve_and_encoder, problem, beta))
    same_up_to_sign(found, expected)
    times = {name: time + extra for name, (time, _) in solved.items()}
    yield Row(f"{size}: curve and 16-mode encoder", seconds, times, targets[0])

    seconds, found = best_time(partial(our_modes, problem))
    for _, result in solved.values():
        same_up_to_sign(found, result)
    times = {name: time for name, (time, _) in solved.items()}
    yield Row(f"{size}: every vector", seconds, times, targets[1])


def small() -> Iterator[Row]:
    for n in (32, 47, 64, 128, 199, 256, 512, 811, 1024):
        yield from both_jobs(n, n, (2, 1.1))
    for n, m in ((1500, 40), (40, 1500)):
        yield from both_jobs(n, m, (None, None))


def large() -> Iterator[Row]:
    for n in (1531, 2048, 2999):
        yield from both_jobs(n, n, (2, 1.1))


def huge() -> Iterator[Row]:
    yield from both_jobs(4096, 4096, (2, 1.1))


def leading_row(n: int, decay: float, target: float | None) -> Row:
    problem = problem_of(n, n, decay=decay)
    spectrum = f"ρ falls {1 - decay:.0%} a mode" if decay else "no gap after any mode"
    return compare(
        f"n = {n}: `modes=16`, {spectrum}",
        partial(our_modes, problem, 16),
        {"SciPy subset": partial(peers.schur_eigh, *problem, 16)},
        same_up_to_sign,
        target=target,
    )


def leading() -> Iterator[Row]:
    yield leading_row(701, 0.9, None)
    for n, target in ((2048, 3), (4096, 5)):
        yield leading_row(n, 0.9, target)
        yield leading_row(n, 0.98, target)
    yield leading_row(2048, 0, None)


def memory() -> Iterator[Row]:
    n = 2048
    problem = problem_of(n, n)
    beta = float(np.mean(gb.solve(*problem).critical_betas[15:17]))
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/problem.npy", problem)
        setup = (
            "import numpy as np, bench_dense as b, peers\n"
            "warm = peers.sample_problem(300, 300); b.our_modes(warm); peers.schur_eigh(*warm)\n"
            f"problem = np.load({folder!r} + '/problem.npy')"
        )
        theirs = {"SciPy": peak_bytes(setup, "peers.schur_eigh(*problem)")}
        for work, statement in (
            ("curve and encoder", f"b.our_curve_and_encoder(problem, {beta})"),
            ("every vector", "b.our_modes(problem)"),
        ):
            yield Row(f"n = {n}: peak memory, {work}", peak_bytes(setup, statement), theirs, 1, "B")


GROUPS = [small, large, huge, leading, memory]
