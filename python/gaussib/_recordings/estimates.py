"""What can be estimated from sums. Each public function is called straight from the user's entry
point, so that its warnings point at their line."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from gaussib._arguments import Array, Seed, integer, mode_limit
from gaussib._core import recordings, require_memory
from gaussib._progress import Progress
from gaussib._recordings.evidence import Evidence
from gaussib._recordings.intervals import Intervals, drawn_eigenvalues
from gaussib._recordings.options import Estimation, share
from gaussib._recordings.result import Fit, WindowChoice
from gaussib._recordings.sums import Sums

Lengths: TypeAlias = int | Iterable[int]

_SHRINKAGES = (0.001, 0.01, 0.03, 0.1, 0.3, 0.6, 0.9, 0.99)
_USER = 3  # stack frames up


def bottleneck(sums: Sums, options: Estimation, marginals: Array | None = None) -> Fit:
    fit = _fit(sums, _tuned(sums, options), marginals)[0]
    sums.remarks.warn(_USER)
    return fit


def choose_windows(
    sums: Sums,
    past: Lengths,
    future: Lengths,
    tolerance: float,
    options: Estimation,
    marginals: Array | None = None,
) -> WindowChoice:
    pasts, futures = lengths("past", past), lengths("future", future)
    tolerance = share("tolerance", tolerance)
    bits = np.empty((len(pasts), len(futures)))
    with Progress("comparing", bits.size) as progress:
        # The longest first, since they are the ones that may be refused.
        for done, (i, j) in enumerate(reversed(list(np.ndindex(bits.shape))), 1):
            windows = int(pasts[i]), int(futures[j])
            bits[i, j] = _heldout_bits(sums, _tuned(sums, options, windows), windows)
            progress.reach(done)
    sizes = np.where(bits >= (1 - tolerance) * bits.max(), pasts[:, None] + futures, np.inf)
    row, column = np.unravel_index(np.argmin(sizes), sizes.shape)
    chosen = int(pasts[row]), int(futures[column])
    fit = _fit(sums, _tuned(sums, options, chosen), marginals, chosen)[0]
    sums.remarks.warn(_USER)
    return WindowChoice(pasts, futures, bits, *chosen, fit)


def bootstrap(
    sums: Sums,
    level: float,
    resamples: int,
    rng: Seed,
    options: Estimation,
    marginals: Array | None = None,
) -> Intervals:
    level = share("level", level)
    resamples = integer("resamples", resamples, 10)
    options = _tuned(sums, options)
    fit, evidence = _fit(sums, replace(options, correct=True), marginals)
    low, high = evidence.interval(fit.information, level)
    if not options.correct:  # The interval stays one for the truth, and reaches to the estimate.
        fit = _fit(sums, options, marginals)[0]
        low, high = min(low, fit.information), max(high, fit.information)
    deviations, parts = evidence.deviations()
    require_memory(resamples * (len(deviations) + fit.kept.size), "the resamples", "ask for fewer")
    blocks = round(parts)
    normals = np.random.default_rng(rng).standard_normal((resamples, len(deviations)))
    eigenvalues = drawn_eigenvalues(fit, deviations, np.sqrt(1 - 1 / blocks) * normals)
    sums.remarks.warn(_USER)
    return Intervals(fit, eigenvalues, blocks, level, np.array([low, high]))


def lengths(name: str, value: Lengths) -> Array:
    """Distinct window lengths, ascending."""
    given = value if isinstance(value, Iterable) else [value]
    distinct = sorted({integer(name, each, 1) for each in given})
    if not distinct:
        raise ValueError(f"{name} must hold at least one length; found none")
    return np.array(distinct)


def _fit(
    sums: Sums, options: Estimation, marginals: Array | None, windows: tuple[int, int] = (0, 0)
) -> tuple[Fit, recordings.Evidence]:
    """`windows` are a shorter past and future, or 0 for those that were summed."""
    correct, shrinkage = bool(options.correct), float(options.shrinkage)
    floor, centring = float(options.noise_floor), sums.centred_windows / max(sums.windows, 1)
    names = sums.channels.names or (), sums.channels.target_names or ()
    batch, found = sums.core.bottleneck(
        correct,
        mode_limit(options.modes),
        shrinkage,
        *windows,
        sums.threads,
        floor,
        centring,
        *names,
    )
    evidence = Evidence._make((sums.dropped_windows, shrinkage, correct, *found.reported(), floor))
    return Fit(batch, sums.channels, evidence, marginals), found


def _heldout_bits(sums: Sums, options: Estimation, windows: tuple[int, int]) -> float:
    return _fit(sums, replace(options, correct=True), None, windows)[0].heldout_information


def _tuned(sums: Sums, options: Estimation, windows: tuple[int, int] = (0, 0)) -> Estimation:
    """With the best shrinkage in place of "auto"."""
    if not options.tunes:
        return options
    tried = [replace(options, shrinkage=shrinkage) for shrinkage in _SHRINKAGES]
    bits = []
    with Progress("shrinking", len(tried)) as progress:
        for each in tried:
            bits.append(_heldout_bits(sums, each, windows))
            progress.reach(len(bits))
    return tried[int(np.argmax(bits))]
