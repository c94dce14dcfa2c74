"""Batches of problems and long curves, against vectorised NumPy and PyTorch."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch

import gaussib as gb
import peers
from bench_dense import our_modes
from harness import Row, compare, peak_bytes
from peers import same_up_to_sign


def batch_row(n: int, m: int, count: int, target: float | None) -> Row:
    problems = peers.sample_problem(n, m, (count,))
    return compare(
        f"{n} × {m}, per problem of {count:,}",
        partial(our_modes, problems),
        {
            "NumPy": partial(peers.whitened_eigh, np, *problems),
            "PyTorch": partial(peers.whitened_eigh, torch, *map(torch.from_numpy, problems)),
        },
        same_up_to_sign,
        target=target,
        per=count,
    )


def tiny_batches() -> Iterator[Row]:
    yield batch_row(2, 2, 300_000, 40)
    yield batch_row(4, 4, 100_000, 20)
    for n, m in ((1, 1), (3, 3), (3, 2), (1, 5), (7, 2), (5, 5), (3, 7), (7, 7)):
        yield batch_row(n, m, 300_000 // max(n, m), 12)
    yield batch_row(8, 8, 20_000, 12)


def middle_batches() -> Iterator[Row]:
    yield batch_row(16, 16, 8000, 4)
    for n, m in ((17, 17), (32, 32), (48, 48), (57, 57), (64, 64), (61, 19)):
        yield batch_row(n, m, 2_000_000 // n**2, 2)
    yield batch_row(100, 100, 200, None)
    yield batch_row(300, 300, 20, None)


def single_call() -> Iterator[Row]:
    problem = peers.sample_problem(2, 2)
    calls = range(100)
    yield compare(
        "one 2 × 2 call",
        lambda: [our_modes(problem) for _ in calls][-1],
        {"SciPy": lambda: [peers.schur_eigh(*problem) for _ in calls][-1]},
        same_up_to_sign,
        target=5,
        per=len(calls),
    )


def long_curves() -> Iterator[Row]:
    ib = gb.solve(*peers.sample_problem(200, 200))
    ascending = np.geomspace(1.01, 1e4, 2_000_000)
    shuffled = np.random.default_rng(0).permutation(ascending)
    for order, betas in (("ascending", ascending), ("shuffled", shuffled)):
        yield compare(
            f"2 million β, {order}, 200 modes",
            lambda betas=betas: ib.curve(beta=betas)[1:3],
            {"NumPy": partial(peers.prefix_curve, ib.eigenvalues, betas)},
            same_up_to_sign,
            target=3,
        )


def memory() -> Iterator[Row]:
    """The result holds ρ, λ, the vectors, two ranks, and one copy of each distinct input."""
    result_bytes = 8 * (2 + 2 + 4 + 1 + 4)
    for count in (1_000_000, 10_000_000):
        setup = (
            "import numpy as np, gaussib as gb\n"
            "gb.solve(1, 1, np.zeros((100_000, 1, 1)))\n"
            f"xy = np.random.default_rng(0).uniform(-0.4, 0.4, ({count}, 2, 2))\n"
            "x = np.broadcast_to(np.eye(2), xy.shape)"
        )
        extra = peak_bytes(setup, "v = gb.solve(x, x, xy).vectors") - count * result_bytes
        yield Row(
            f"{count:,} of 2 × 2, Σx and Σy shared: memory beyond the result", extra, {}, unit="B"
        )


GROUPS = [tiny_batches, middle_batches, single_call, long_curves, memory]
