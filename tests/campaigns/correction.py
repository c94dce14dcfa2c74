"""How near the corrected estimate comes to the truth, and how often the intervals cover it.

`python tests/campaigns/correction.py [bias] [coverage]` prints the tables of
docs/estimator.md.
"""

import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy.signal import lfilter

import gaussib as gb

WINDOWS_PER_VARIABLE = (4, 6, 10, 30, 100)
REPEATS = 100

Draw = Callable[[int, np.random.Generator], tuple[Any, ...]]


def slow(length: int, channels: int, rng: np.random.Generator) -> np.ndarray:
    return lfilter([1], [1, -0.95], rng.standard_normal((length + 200, channels)), axis=0)[200:]


def hidden_rotations(channels: int) -> gb.StateSpace:
    """Damped rotations, one for a single channel and else two, seen through sensor noise."""
    count = 1 if channels == 1 else 2
    transition = np.zeros((2 * count, 2 * count))
    for i, (radius, angle) in enumerate([(0.9, 0.9), (0.8, 2.0)][:count]):
        cos, sin = np.cos(angle), np.sin(angle)
        transition[2 * i : 2 * i + 2, 2 * i : 2 * i + 2] = radius * np.array(
            [[cos, -sin], [sin, cos]]
        )
    observation = np.random.default_rng(0).standard_normal((channels, 2 * count))
    observation /= np.linalg.norm(observation, axis=1, keepdims=True)
    return gb.StateSpace(transition, np.eye(2 * count), observation, np.eye(channels))


def cases() -> Iterator[tuple[str, int, int, float, Draw]]:
    """(name, channels, window, true bits, draw)"""
    for d, k in [(1, 8), (1, 32), (4, 5), (20, 10)]:
        yield "white noise", d, k, 0, lambda n, rng, d=d: (rng.standard_normal((n, d)),)
    for d, k in [(1, 8), (1, 32), (4, 5), (20, 1)]:
        yield "unrelated AR(0.95)", d, k, 0, lambda n, rng, d=d: (slow(n, d, rng), slow(n, d, rng))
    for d, k in [(1, 8), (10, 1)]:
        process = gb.StateSpace(0.9 * np.eye(d), np.eye(d))
        bits = process.bottleneck().information
        yield "AR(0.9)", d, k, bits, lambda n, rng, p=process: (p.sample(n, rng),)
    for d, k in [(1, 8), (1, 32), (4, 5), (20, 10)]:
        process = hidden_rotations(d)
        bits = process.bottleneck(past=k, future=k).information
        yield "state space", d, k, bits, lambda n, rng, p=process: (p.sample(n, rng),)


def bias() -> None:
    print("| series | channels | past = future | true |", *(f"{w} |" for w in WINDOWS_PER_VARIABLE))
    print("|" + " --- |" * (4 + len(WINDOWS_PER_VARIABLE)))
    for name, channels, k, truth, draw in cases():
        cells = []
        for ratio in WINDOWS_PER_VARIABLE:
            rng = np.random.default_rng(ratio)
            readings = []
            for _ in range(REPEATS if channels * k > 100 else 5 * REPEATS):
                data = draw(ratio * channels * k + 2 * k - 1, rng)
                fit = gb.fit(*data, past=k, future=k)
                textbook = -0.5 * np.log2(1 - fit.sample_correlations**2).sum()
                readings.append((fit.information, textbook))
            cells.append("{:.3f} ({:.2f}) |".format(*np.mean(readings, axis=0)))
        print(f"| {name} | {channels} | {k} | {truth:.3f} |", *cells, flush=True)


def coverage() -> None:
    print("| recording | past = future | correlations | information | relevance at 2 bits |")
    print("|" + " --- |" * 5)
    for channels, k, trials, length in [
        (1, 8, 1, 2000),
        (4, 5, 1, 600),
        (4, 5, 1, 5000),
        (4, 5, 60, 50),
    ]:
        process = hidden_rotations(channels)
        true = process.bottleneck(past=k, future=k)
        rng = np.random.default_rng(length)
        hits = []
        for _ in range(4 * REPEATS):
            data = [process.sample(length, rng) for _ in range(trials)]
            found = gb.bootstrap(data, past=k, future=k, resamples=100, rng=rng)
            modes = len(true.correlations)
            correlations = np.pad(found.correlations, [(0, 0), (0, modes)])[:, :modes]
            pairs = [
                (correlations, true.correlations),
                (found.information, true.information),
                (found.curve(rate=2).relevance, true.curve(rate=2).relevance),
            ]
            hits.append([np.mean((low <= value) & (value <= high)) for (low, high), value in pairs])
        name = f"{trials} trials of " * (trials > 1) + f"{length:,} × {channels}"
        print(
            f"| {name} | {k} |", *(f"{share:.0%} |" for share in np.mean(hits, axis=0)), flush=True
        )


if __name__ == "__main__":
    for table in (bias, coverage):
        if table.__name__ in sys.argv[1:] or not sys.argv[1:]:
            table()
