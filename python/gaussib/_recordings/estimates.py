"""What can be estimated from moments. Each public function is called straight from the user's
entry point, so that its warnings point at their line."""

import numbers
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np

from gaussib._arguments import Array, Seed, integer, mode_limit
from gaussib._core import require_memory
from gaussib._progress import Progress
from gaussib._recordings.intervals import Intervals
from gaussib._recordings.result import Evidence, Fit, WindowChoice

if TYPE_CHECKING:
    from gaussib._recordings.moments import Moments

Shrinkage: TypeAlias = float | Literal["auto"]
Lengths: TypeAlias = int | Iterable[int]

FOLDS = 5
_SHRINKAGES = (0.001, 0.01, 0.03, 0.1, 0.3, 0.6, 0.9, 0.99)
_RESAMPLES_AT_ONCE = 16
_USER = 3  # stack frames up


def bottleneck(moments: "Moments", modes: int | None, correct: bool, shrinkage: Shrinkage) -> Fit:
    with moments._lock:
        if isinstance(shrinkage, str) and shrinkage == "auto":
            shrinkage = _best_shrinkage(moments)
        fit = _fit(moments, correct, shrinkage, modes)
        moments._remarks.warn(_USER)
    return fit


def choose_windows(
    moments: "Moments", past: Lengths, future: Lengths, tolerance: float, shrinkage: float
) -> WindowChoice:
    pasts, futures = lengths("past", past), lengths("future", future)
    tolerance = share("tolerance", tolerance)
    bits = np.empty((len(pasts), len(futures)))
    with moments._lock, Progress("comparing", bits.size) as progress:
        # The longest first, since they are the ones that may be refused.
        for done, (i, j) in enumerate(reversed(list(np.ndindex(bits.shape))), 1):
            fit = _fit(moments, True, shrinkage, None, int(pasts[i]), int(futures[j]))
            bits[i, j] = fit.heldout_information
            progress.reach(done)
        sizes = np.where(bits >= (1 - tolerance) * bits.max(), pasts[:, None] + futures, np.inf)
        row, column = np.unravel_index(np.argmin(sizes), sizes.shape)
        chosen = int(pasts[row]), int(futures[column])
        fit = _fit(moments, True, shrinkage, None, *chosen)
        moments._remarks.warn(_USER)
    return WindowChoice(pasts, futures, bits, *chosen, fit)


def bootstrap(moments: "Moments", level: float, resamples: int, rng: Seed) -> Intervals:
    level = share("level", level)
    resamples = integer("resamples", resamples, 10)
    with moments._lock, Progress("resampling", resamples) as progress:
        fit = _fit(moments, True, 0.0)
        core = moments._started()
        blocks = core.filled_blocks()
        require_memory(resamples * (blocks + fit.kept.size), "the resamples", "ask for fewer")
        counts = np.random.default_rng(rng).multinomial(blocks, [1 / blocks] * blocks, resamples)
        eigenvalues = np.empty((resamples, len(fit.kept)))
        for first in range(0, resamples if fit.kept.size else 0, _RESAMPLES_AT_ONCE):
            part = slice(first, first + _RESAMPLES_AT_ONCE)
            leading = core.resample(counts[part], int(fit.kept.max()) + 1, moments._threads)
            eigenvalues[part] = leading[:, fit.kept]
            progress.reach(first + len(leading))
        if np.any((eigenvalues == 0) & (fit.eigenvalues > 0)):
            raise ValueError(
                f"too few windows to resample: with {fit.windows}, some resamples have a "
                f"correlation of 1; use a longer recording, shorter windows or more blocks"
            )
        moments._remarks.warn(_USER)
    return Intervals(fit, eigenvalues, blocks, level)


def lengths(name: str, value: Lengths) -> Array:
    """Distinct window lengths, ascending."""
    given = value if isinstance(value, Iterable) else [value]
    distinct = sorted({integer(name, each, 1) for each in given})
    if not distinct:
        raise ValueError(f"{name} must hold at least one length; found none")
    return np.array(distinct)


def share(name: str, value: Any) -> float:
    if type(value) is not float and (
        isinstance(value, bool) or not isinstance(value, numbers.Real)
    ):
        raise TypeError(f"{name} must be a number from 0 to below 1; found {value!r}")
    if not 0 <= float(value) < 1:
        raise ValueError(f"{name} must be at least 0 and below 1; found {value}")
    return float(value)


def _fit(
    moments: "Moments",
    correct: bool,
    shrinkage: Any,
    modes: int | None = None,
    past: int = 0,
    future: int = 0,
) -> Fit:
    if not isinstance(correct, bool | np.bool_):
        raise TypeError(f"correct must be True or False; found {correct!r}")
    shrinkage = share("shrinkage", shrinkage)
    batch, *found = moments._started().bottleneck(
        correct, mode_limit(modes), shrinkage, past, future, moments._threads
    )
    return Fit(batch, moments._channels, Evidence._make((*found, shrinkage, bool(correct))))


def _best_shrinkage(moments: "Moments") -> float:
    bits = []
    with Progress("shrinking", len(_SHRINKAGES)) as progress:
        for shrinkage in _SHRINKAGES:
            bits.append(_fit(moments, True, shrinkage).heldout_information)
            progress.reach(len(bits))
    return _SHRINKAGES[int(np.argmax(bits))]
