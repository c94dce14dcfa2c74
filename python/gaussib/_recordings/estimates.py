"""What can be estimated from sums. Each public function is called straight from the user's entry
point, so that its warnings point at their line."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np

from gaussib._arguments import Array, Seed, integer, mode_limit
from gaussib._core import recordings, require_memory
from gaussib._progress import Progress
from gaussib._recordings.evidence import Evidence
from gaussib._recordings.intervals import Intervals, drawn_eigenvalues
from gaussib._recordings.options import Estimation, share
from gaussib._recordings.result import Fit, Inputs, WindowChoice
from gaussib._recordings.sums import Sums
from gaussib._series.copula import middle_and_variance
from gaussib._series.fills import FillValues
from gaussib._series.outliers import Outliers, channel_names, explained, warn_of

Lengths: TypeAlias = int | Iterable[int]

_SHRINKAGES = (0.001, 0.01, 0.03, 0.1, 0.3, 0.6, 0.9, 0.99)
_USER = 3  # stack frames up


class Summed(NamedTuple):
    """Sums, with what was done to the samples on their way in."""

    sums: Sums
    outliers: Outliers
    marginals: Array | None = None
    """The copula's map."""

    @property
    def names(self) -> Sequence[str] | None:
        return channel_names(self.sums.channels.names, self.sums.channels.target_names)

    def warn(self) -> None:
        self.sums.remarks.warn(_USER + 1)
        warn_of(self.outliers, self.names, _USER + 1)

    def fill_values(self, found: recordings.Evidence) -> FillValues:
        screening = self.sums.screening
        if self.marginals is not None:
            return FillValues.of(screening, self.outliers, *middle_and_variance(self.marginals))
        if self.sums.is_centred:
            return FillValues.only_found(screening, self.outliers)
        return FillValues.of(screening, self.outliers, *found.channel_moments())


def bottleneck(summed: Summed, options: Estimation) -> Fit:
    fit = _fit(summed, _tuned(summed, options))[0]
    summed.warn()
    return fit


def choose_windows(
    summed: Summed,
    past: Lengths,
    future: Lengths,
    tolerance: float,
    options: Estimation,
) -> WindowChoice:
    pasts, futures = lengths("past", past), lengths("future", future)
    tolerance = share("tolerance", tolerance)
    bits = np.empty((len(pasts), len(futures)))
    with Progress("comparing", bits.size) as progress:
        # The longest first, since they are the ones that may be refused.
        for done, (i, j) in enumerate(reversed(list(np.ndindex(bits.shape))), 1):
            windows = int(pasts[i]), int(futures[j])
            bits[i, j] = _heldout_bits(summed, _tuned(summed, options, windows), windows)
            progress.reach(done)
    sizes = np.where(bits >= (1 - tolerance) * bits.max(), pasts[:, None] + futures, np.inf)
    row, column = np.unravel_index(np.argmin(sizes), sizes.shape)
    chosen = int(pasts[row]), int(futures[column])
    fit = _fit(summed, _tuned(summed, options, chosen), chosen)[0]
    summed.warn()
    return WindowChoice(pasts, futures, bits, *chosen, fit)


def bootstrap(
    summed: Summed,
    level: float,
    resamples: int,
    rng: Seed,
    options: Estimation,
) -> Intervals:
    level = share("level", level)
    resamples = integer("resamples", resamples, 10)
    options = _tuned(summed, options)
    fit, evidence = _fit(summed, replace(options, correct=True))
    low, high = evidence.interval(fit.information, level)
    if not options.correct:  # The interval stays one for the truth, and reaches to the estimate.
        fit = _fit(summed, options)[0]
        low, high = min(low, fit.information), max(high, fit.information)
    deviations, parts = evidence.deviations()
    require_memory(resamples * (len(deviations) + fit.kept.size), "the resamples", "ask for fewer")
    blocks = round(parts)
    normals = np.random.default_rng(rng).standard_normal((resamples, len(deviations)))
    eigenvalues = drawn_eigenvalues(fit, deviations, np.sqrt(1 - 1 / blocks) * normals)
    summed.warn()
    return Intervals(fit, eigenvalues, blocks, level, np.array([low, high]))


def lengths(name: str, value: Lengths) -> Array:
    """Distinct window lengths, ascending."""
    given = value if isinstance(value, Iterable) else [value]
    distinct = sorted({integer(name, each, 1) for each in given})
    if not distinct:
        raise ValueError(f"{name} must hold at least one length; found none")
    return np.array(distinct)


def _fit(
    summed: Summed, options: Estimation, windows: tuple[int, int] = (0, 0)
) -> tuple[Fit, recordings.Evidence]:
    """`windows` are a shorter past and future, or 0 for those that were summed."""
    sums = summed.sums
    correct, shrinkage = bool(options.correct), float(options.shrinkage)
    floor, centring = float(options.noise_floor), sums.centred_windows / max(sums.windows, 1)
    names = sums.channels.names or (), sums.channels.target_names or ()
    settings = correct, mode_limit(options.modes), shrinkage, *windows, sums.threads
    try:
        batch, found = sums.core.bottleneck(*settings, floor, centring, *names)
    except ValueError as error:
        if not summed.outliers:
            raise
        raise ValueError(f"{error}. It {explained(summed.outliers, summed.names)}") from None
    evidence = Evidence._make((sums.dropped_windows, shrinkage, correct, *found.reported(), floor))
    inputs = Inputs(summed.outliers, summed.fill_values(found), summed.marginals)
    return Fit(batch, sums.channels, evidence, inputs), found


def _heldout_bits(summed: Summed, options: Estimation, windows: tuple[int, int]) -> float:
    return _fit(summed, replace(options, correct=True), windows)[0].heldout_information


def _tuned(summed: Summed, options: Estimation, windows: tuple[int, int] = (0, 0)) -> Estimation:
    """With the best shrinkage in place of "auto"."""
    if not options.tunes:
        return options
    tried = [replace(options, shrinkage=shrinkage) for shrinkage in _SHRINKAGES]
    bits = []
    with Progress("shrinking", len(tried)) as progress:
        for each in tried:
            bits.append(_heldout_bits(summed, each, windows))
            progress.reach(len(bits))
    return tried[int(np.argmax(bits))]
